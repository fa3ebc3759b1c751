"""What a change does, what has changed, and how to get back."""

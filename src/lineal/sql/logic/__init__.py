"""What statements mean, in a form that can be compared."""

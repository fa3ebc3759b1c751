"""Where tags are stated, and where they arrive. Nothing inherited is stored."""

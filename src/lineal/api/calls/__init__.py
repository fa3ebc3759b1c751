"""The methods of `Lineal`, by feature."""

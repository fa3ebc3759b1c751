"""Seeded faults in real databases, and whether `lineal why` names them."""

"""The readings of watched stations, kept for good."""

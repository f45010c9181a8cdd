"""Files and pictures that users send."""

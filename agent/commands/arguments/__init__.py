"""Reading the arguments that several commands share."""

"""`nepse-mitra eval`: how well the configured model does this job."""

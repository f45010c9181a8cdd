"""What `doctor` checks. Each platform's own checks are beside its adapter."""

"""`Generator` and `random_gamma`: check, allocate, launch, explain errors."""

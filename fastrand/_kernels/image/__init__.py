"""Image kernels. `steps` says what a routine is, and `chain` runs routines over a batch."""

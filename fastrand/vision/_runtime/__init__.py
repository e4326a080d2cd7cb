"""Running the plan of a policy on images, masks, boxes and rows of other data."""

"""What the blocks do. Generated code calls these modules by name."""

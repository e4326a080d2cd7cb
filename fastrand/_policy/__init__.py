"""What a policy is apart from any data: its tree of choices, its plans, its seed and its JSON."""

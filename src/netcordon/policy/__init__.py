"""Who may talk to whom: reputation, access decisions, and the rules that enforce a plan."""

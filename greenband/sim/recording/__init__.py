"""What the report shows of a SUMO run, as plain data: the streets, each movement's figures, and a short film."""

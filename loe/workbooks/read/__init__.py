"""What a file's sheets say: a power, its orders, its dice and its own figures."""

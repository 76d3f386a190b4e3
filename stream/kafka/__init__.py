"""What the Kafka source and the Kafka sink share: the URL, and the connection."""

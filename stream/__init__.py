"""Sources, record formats, the pipeline, the refresh schedule and sinks."""

"""tagtide reads a stream of short posts and always knows what each hashtag means now."""

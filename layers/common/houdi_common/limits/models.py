"""Model calls and their accounts."""

ANSWER_SECONDS = 180
"""Getting one answer, with every retry and every provider."""
TRANSCRIPTION_SECONDS = 60
"""Transcribing one audio, with its retries."""
EMBEDDING_SECONDS = 15
"""Embedding one list of texts, with its retries."""
STRETCH_SECONDS = 30
"""No step starts later than this into an invocation, so one that does all three still fits in the function's time."""
RETRY_PAUSE_SECONDS = 10
"""A provider that asks for a longer wait is not tried again in that call."""
STOP_CHECK_SECONDS = 0.5
"""How often a call in progress looks in the store for a `/stop` or a `/panic`."""
ANSWER_BYTES = 80_000
"""The text of one answer; a longer one is cut, and the person is told."""
OVERFLOW_MEMORY_HOURS = 24
"""How long a chat keeps sending less to a model whose context it overflowed."""
AUDIO_BYTES = 25_000_000
"""One audio to transcribe, however high `OPENAI_AUDIO_MAX_FILE_BYTES` is set."""
EMBEDDING_BATCH = 100
"""Texts in one request for embeddings; longer lists are split."""
EMBEDDING_BYTES = 8_000
"""The start of each text that is embedded."""
USAGE_DAYS = 90
"""How long daily usage is kept."""
METRICS_DAYS = 30
"""How long daily metrics are kept."""

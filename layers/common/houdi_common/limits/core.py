"""Storage, messages and turns."""

ITEM_BYTES = 380_000
"""One stored item. DynamoDB takes 400 KB, and SQLite is held to the same."""
KEY_BYTES = 1_024
"""The sort half of a key."""
TRANSACTION_ITEMS = 100
"""Items in one commit."""
TRANSACTION_BYTES = 3_900_000
"""The items of one commit, together. DynamoDB takes 4 MB, keys included."""
QUEUE_MESSAGE_BYTES = 1_000_000
"""One queue message."""
QUEUE_DELAY_SECONDS = 900
"""The delay of one queue message."""
QUEUE_RECEIVES = 8
"""Deliveries of a queue message before it goes to the dead letters."""
HELD_SECONDS = 60
"""How long a brain that died on AWS keeps its queue message, and so its chat, waiting."""
TEMPORARY_BLOB_DAYS = 7
"""Age at which long output and files in transit are deleted."""

BRIDGE_BODY_BYTES = 512_000
"""A request to the bridge; more is a 413."""
BRIDGE_WAIT_SECONDS = 25
"""The bridge's wait for a turn, after which it answers `running`."""
FILE_URL_SECONDS = 600
"""Life of a file's address in a bridge answer."""
FEED_DAYS = 7
"""How long replies wait for a terminal to fetch them."""
MESSAGE_BYTES = 100_000
"""The text of one message; the sender of a longer one is asked for a file."""
DUPLICATE_DAYS = 14
"""How long a repeated message is recognised."""
EVENT_FAILURES = 3
"""Failures of one event before it becomes a dead letter and its sender is told."""
DEAD_LETTER_DAYS = 14
"""How long dead letters are kept."""
SEND_ATTEMPTS = 5
"""Times that a reply fails while its channel works, or its sender dies, before it becomes a dead letter."""
OUTAGE_DAYS = 3
"""How long a reply is tried again while its channel is down."""
LATE_REPLY_SECONDS = 120
"""A reply that waited longer for its channel says that it is late."""
CLOCK_STEP_SECONDS = 600
"""A clock that is set back by more than twice this is always noticed, and what repeats is scheduled again."""

OPEN_TURNS = 20
"""Turns of one chat that wait for an approval or a runner; more are refused."""
CALLS_PER_ROUND = 8
"""Tool calls in one model answer; the model is told that the rest did not run."""
IDENTICAL_CALLS = 2
"""Times that one turn runs the same call; asking again ends the turn with an answer."""
RESULT_CHARS = 16_000
"""What the model reads of one call's result: its head and tail."""
ROUND_CHARS = 48_000
"""What it reads of all the results of one round."""
TURN_BYTES = 150_000
"""A turn's own transcript, after which the model must answer."""
PAUSED_TURN_BYTES = 310_000
"""A turn with its calls' arguments; a larger one is refused before it acts."""
IN_VIEW_TURNS = 3
"""Turns for which the model reads an alert, a refusal or an answer about Houdi itself."""
IN_VIEW_HOURS = 24
"""Age at which it no longer does."""
IN_VIEW_REPLIES = 5
"""How many of those it reads, the newest."""
IN_VIEW_CHARS = 2_400
"""What it reads of them all; of one, half."""
RIVAL_QUESTION_SECONDS = 3_600
"""How long an unanswered question makes a bare answer to a later one doubtful."""
DECLARED_TOOLS_CHARS = 2_000
"""Tools that are declared in full, past which the optional ones are called by name."""
TOOL_INDEX_CHARS = 1_700
"""The list of tools that the model calls by name; past this, the largest domains' are listed without arguments."""
TOOL_GUIDE_CHARS = 1_200
"""Explanations of the tools that a message is likely to need, which are sent with it."""
FIRST_REQUEST_CHARS = 7_700
"""A request with no history, as JSON, beyond which no tool is explained."""
HISTORY_CHARS = 24_000
"""Earlier turns sent to the model."""
HISTORY_TURNS = 30
"""Earlier turns sent to the model."""

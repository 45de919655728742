"""Documents."""

READ_SECONDS = 60
"""Reading one document, after which its reader is stopped."""
READER_MEMORY_BYTES = 800_000_000
"""Memory of the process that reads it."""
TEXT_BYTES = 4_000_000
"""Text taken from one document, about 1,500 pages; Houdi says where it stopped."""
UNPACKED_BYTES = 300_000_000
"""An Office or OpenDocument file, once unpacked."""
XML_BYTES = 60_000_000
"""One part of a text or a presentation, which takes about ten times that to parse."""
PREVIEW_CHARS = 50_000
"""What one `/readfile` shows; it says how to see what follows."""
FILES_SEARCHED = 50_000
"""Workspace entries among which an approximate name is looked for."""
EXPANDED_BYTES = 100_000_000
"""A file compressed with gzip, bzip2, xz or Zstandard, once expanded."""
PDF_PAGES = 2_000
"""Pages of a PDF; a longer one is refused."""
OCR_PAGES = 10
"""Scanned pages that one reading recognises; Houdi says how to ask for the next."""
OCR_SECONDS = 35
"""Into a reading, after which no further page is recognised."""
IMAGE_PIXELS = 52_000_000
"""A picture, as decoded. A larger JPEG is decoded at a fraction of its size."""
MODEL_IMAGE_SIDE = 2_000
"""Pixels on the longer side of a picture sent to a model; the original is what is saved."""
MODEL_IMAGE_BYTES = 3_000_000
"""A picture sent to a model as it came; a heavier one goes as JPEG."""
MAIL_ATTACHMENTS = 30
"""Attachments of a saved mail that are read; the rest are named."""
TABLE_CELLS = 3_000_000
"""Cells of a CSV or a workbook that a query runs on."""
QUERY_SECONDS = 15
"""One query, once its table is loaded."""
QUERY_ROWS = 100
"""Rows in a query's answer; it says when there were more."""

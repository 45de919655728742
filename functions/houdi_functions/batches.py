"""An SQS event, record by record, with partial failures reported."""

from collections import Counter
from contextlib import suppress
from typing import Any

# Ahead of pydantic, here and in the handlers: once that is loaded, Powertools builds a model of every AWS event.
from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, SqsFifoPartialProcessor

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi_common.ports import INBOX, Json, Lease, Unavailable
from houdi_functions.consumers import CONSUMERS, retry_delay


def consume(services: Services, event: Json) -> Json:
    records = event["Records"]
    queue = next(name for name in CONSUMERS if records[0]["eventSourceARN"].endswith(name))
    tally: Counter[str] = Counter()

    def handle(record: Any) -> None:
        lease = Lease(record.body, record.receipt_handle, int(record.attributes.approximate_receive_count))
        try:
            tally.update(CONSUMERS[queue](services, lease) or {})
        except Exception as error:
            log.error("a message of %s is handed back: %s", queue, fault(error))
            tally["faults"] += 1
            with suppress(Unavailable):  # Otherwise it would stay hidden for the queue's whole visibility timeout.
                services.queue(queue).release(lease, delay=retry_delay(queue, lease))
            raise

    processor: Any = SqsFifoPartialProcessor() if queue == INBOX else BatchProcessor(EventType.SQS)
    processor.raise_on_entire_batch_failure = False
    with processor(records, handle):
        processor.process()
    _publish(services, tally["faults"])
    return dict(processor.response())


def _publish(services: Services, faults: int) -> None:
    """The one custom metric, since each has a monthly price. `/metrics` has the rest, and Lambda counts invocations."""
    if faults and "AWS_LAMBDA_FUNCTION_NAME" in services.settings.variables:
        from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

        metrics = EphemeralMetrics(namespace="Houdi", service=services.settings.variables.get("HOUDI_STACK", "houdi"))
        metrics.add_metric("Faults", MetricUnit.Count, faults)
        metrics.flush_metrics()

"""An SQS event, record by record, with partial failures reported."""

from collections import Counter
from contextlib import nullcontext, suppress
from typing import Any

# Ahead of pydantic, here and in the handlers: once that is loaded, Powertools builds a model of every AWS event.
from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, SqsFifoPartialProcessor

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi_common.ports import INBOX, Json, Lease, Unavailable
from houdi_functions.consumers import CONSUMERS, retry_delay
from houdi_functions.holding import holding


def consume(services: Services, event: Json, *, hold: bool = False) -> Json:
    records = event["Records"]
    queue = next(name for name in CONSUMERS if records[0]["eventSourceARN"].endswith(name))
    tally: Counter[str] = Counter()
    failed: list[Lease] = []

    def handle(record: Any) -> None:
        lease = _lease_of(record.raw_event)
        try:
            tally.update(CONSUMERS[queue](services, lease) or {})
        except Exception as error:
            log.error("a message of %s is handed back: %s", queue, fault(error))
            tally["faults"] += 1
            failed.append(lease)
            raise

    processor: Any = SqsFifoPartialProcessor() if queue == INBOX else BatchProcessor(EventType.SQS)
    processor.raise_on_entire_batch_failure = False
    held = holding(services.queue(queue), list(map(_lease_of, records))) if hold else nullcontext()
    with held, processor(records, handle):
        processor.process()
    for lease in failed:
        with suppress(Unavailable):  # Otherwise it would stay hidden for the rest of its lease.
            services.queue(queue).release(lease, delay=retry_delay(queue, lease))
    _publish(services, tally["faults"])
    return dict(processor.response())


def _lease_of(record: Json) -> Lease:
    return Lease(record["body"], record["receiptHandle"], int(record["attributes"]["ApproximateReceiveCount"]))


def _publish(services: Services, faults: int) -> None:
    """The one custom metric, since each has a monthly price. `/metrics` has the rest, and Lambda counts invocations."""
    if faults and "AWS_LAMBDA_FUNCTION_NAME" in services.settings.variables:
        from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

        metrics = EphemeralMetrics(namespace="Houdi", service=services.settings.variables.get("HOUDI_STACK", "houdi"))
        metrics.add_metric("Faults", MetricUnit.Count, faults)
        metrics.flush_metrics()

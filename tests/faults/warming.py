"""Imported once by the process that workers are forked from, so that each starts warm."""

import pnr_engine
import pnr_service.adapters.objects.s3
import pnr_service.delivery.briefings.sender
import pnr_service.delivery.webhooks.sender  # noqa: F401

pnr_engine.summarize(["Police closed 3 berths near Selden today. The port reopened 2 of them."])

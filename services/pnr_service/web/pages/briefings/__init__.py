"""The pages of briefings."""

from fastapi import APIRouter

from pnr_service.web.pages.briefings import reading, review, settings

router = APIRouter()
for _module in (reading, review, settings):
    router.include_router(_module.router)

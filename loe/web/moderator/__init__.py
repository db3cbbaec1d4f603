"""The moderator's pages, one module to a job."""

from fastapi import APIRouter

from loe.web.moderator import events, links, month, rulings, turns, war

router = APIRouter()
for _job in (events, links, month, rulings, turns, war):
    router.include_router(_job.router)

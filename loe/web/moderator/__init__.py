"""The moderator's pages, one module to a job."""

from fastapi import APIRouter

from loe.web.moderator import (
    books,
    catalogue,
    corrections,
    events,
    house_rules,
    links,
    month,
    orders,
    own_link,
    powers,
    rulings,
    safekeeping,
    settling,
    tables,
    turns,
    war,
)

router = APIRouter()
for _job in (
    books,
    catalogue,
    corrections,
    events,
    house_rules,
    links,
    month,
    orders,
    own_link,
    powers,
    rulings,
    safekeeping,
    settling,
    tables,
    turns,
    war,
):
    router.include_router(_job.router)

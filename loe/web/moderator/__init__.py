"""The moderator's pages, by subject: the month, orders, rulings, events, imports, the books and the links."""

from fastapi import APIRouter

from loe.web.moderator import books, events, imports, links, month, orders, rulings

router = APIRouter()
for _subject in (month, orders, rulings, events, imports, books, links):
    router.include_router(_subject.router, prefix="/m/{secret}")

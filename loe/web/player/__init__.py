"""A power's pages."""

from fastapi import APIRouter

from loe.web.player import books, orders, reports

router = APIRouter()
for pages in (orders, books, reports):
    router.include_router(pages.router)

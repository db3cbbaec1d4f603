"""The house rules: every ruling that a campaign can change, with the words that explain it in campaign.toml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from loe.rules.calendar import month_of


def _categories() -> dict[str, tuple[str, ...]]:
    return {
        "Destruction": (),
        "Movement": ("Move",),
        "Mental": (),
        "Creation": (),
        "Transmogrification": ("Transmog",),
    }


class HouseRules(Struct, frozen=True, forbid_unknown_fields=True):
    """A campaign's rulings on what the game's text leaves open."""

    free_aoe_is_major: Annotated[
        bool, Meta(description="Whether a free class of area alone makes a spell a major casting.")
    ] = False
    one_preparation_at_a_time: Annotated[
        bool, Meta(description="Whether a mage must finish one preparation before starting the next.")
    ] = True
    enchantment_formula: Annotated[
        Literal["whole-per-capability", "gap-per-capability"],
        Meta(description="whole-per-capability is C × (B × ML + gap); gap-per-capability is B × ML + C × gap."),
    ] = "whole-per-capability"
    enchantments_cross_new_year: Annotated[
        bool, Meta(description="Whether an enchantment's three months may run over the New Year.")
    ] = True
    stored_enchantments_lapse: Annotated[
        bool, Meta(description="Whether stored enchantments lapse at the year's end, as dormant ones do.")
    ] = False
    summoned_being_currency: Annotated[
        Literal["PP", "Ether"], Meta(description="What a summoned being is paid in: PP or Ether.")
    ] = "PP"
    artificing_draws_pp: Annotated[
        bool, Meta(description="Whether artificing takes PP from the balance as well as from the allowance.")
    ] = True
    unit_upkeep: Annotated[
        Literal["yearly", "monthly", "off"],
        Meta(description="When units' full upkeep is charged: yearly (in M1), monthly, or off."),
    ] = "yearly"
    moves_need_a_ruling: Annotated[
        bool, Meta(description="Whether every move order waits for the moderator, who judges its travel time.")
    ] = False
    upkeep_on_arrival: Annotated[
        bool, Meta(description="Whether new batches pay their yearly upkeep for the rest of the year when they arrive.")
    ] = False
    build_months_per_point: Annotated[
        float,
        Meta(
            ge=0,
            le=120,
            description="Months to build a unit, for each point of base cost and capabilities. At 0, orders say when.",
        ),
    ] = 0.0
    check_page: Annotated[
        str,
        Meta(
            description="The address of a check page, to be put in each workbook. Leave it empty if you have none.",
            pattern=r'^(https?://[^\s"<>#]+)?$',
            max_length=250,
        ),
    ] = ""
    categories: Annotated[
        dict[str, tuple[str, ...]], Meta(description="The magical categories, each with its aliases.")
    ] = field(default_factory=_categories)
    verbs: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description='Further verbs that your players use in posts, by action, as in move = ["portal", "warp"].'),
    ] = field(default_factory=dict)
    rank_for_magic_level: Annotated[
        dict[int, str],
        Meta(description="The lowest rank that may enchant at this ML or above, or summon a being this advanced."),
    ] = field(default_factory=lambda: {4: "Master"})
    bridges: Annotated[
        dict[str, dict[str, int | bool | str]],
        Meta(description="The numbers that turn a casting into each resolution module's own terms."),
    ] = field(default_factory=dict)

    def units_pay_upkeep(self, turn: int) -> bool:
        """Whether units' upkeep falls due in that turn."""
        return self.unit_upkeep == "monthly" or (self.unit_upkeep == "yearly" and month_of(turn) == 1)

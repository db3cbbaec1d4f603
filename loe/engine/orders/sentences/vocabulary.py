"""The English that any order may have. What only one action or column has is declared with it."""

from loe.engine.orders.speech import listed


def _each(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = _each("the a an my our his her its")
BREAKS = _each(", ; . : ! ? | ( ) [ ] { } - …")
"""The marks that end a clause."""
IDLE = listed(
    "the, a, an, my, our, his, her, its, own, new, please, pls, plz, kindly, thanks, thx, ty, thank you, cheers, ok, "
    "okay, lol, also, now, hereby, immediately, right away, at once, asap, this month, this turn, for this month, "
    "for this turn, order, orders, spell, spells, mage, mages, unit, units, batch of, batches of, free, no cost, "
    "at no cost, for free, no refund, already paid, prepaid, ( edited ), 👍, 🙂, no charge, sorry my english, "
    "sorry for my english, sorry for bad english, sorry for my bad english, thank you very much, many thanks, "
    "thanks in advance, tia, tyvm, hi, hello, hey, yo, btw, yeah, yep, alright, dear moderator, dear gm, "
    "sir, for me, as usual, as agreed, as discussed, like gift, like a gift, at last, paid now, one-off, "
    "one time only, forthwith, straight away, "
    "right now, in this month, in this turn, without delay, with all haste, with all speed, post-haste, promptly, "
    "swiftly, quickly, gladly, proudly, solemnly, patiently, carefully, calmly, grimly, wearily, grudgingly, "
    "graciously, "
    "generously, humbly, respectfully, duly, cost nil, no cost to us, nothing to pay, paid already, as prepaid, "
    "paying the difference, pay the difference, which is stored, that is stored, who is stored, pcs, pieces of"
)
"""Wordings that change no order."""
IDLE_ENDINGS = _each("please pls plz thanks thx ty lol asap now")
OPENINGS = listed(
    "i, we, will, shall, is, are, am, be, to, i'll, we'll, i'm, we're, im, ill, let's, lets, let, have, want, "
    "want to, want that, wanna, gonna, going to, would like, i'd like, we'd like, would like that, begin, begins, "
    "start, starts, must, then, next, finally, first, and, so, oh, goes ahead and, go ahead and, tell, do, "
    "does, please to, treasury, council, crown, dr, prof, be it known that, it is ordered that, it is decreed that, "
    "it is my will that, it is our will that, decree that, decrees that, command that, commands that, "
    "order that, orders that, decide to, decides to, resolve to, resolves to, wish to, wishes to, wants to, "
    "senate, parliament, artificers, shipwrights, smiths, gotta, time to, what:, kindly to, pleased to"
)
"""Those that change no order if they come before its verb."""
IFS = listed(
    "if, only if, but only if, unless, provided, providing, assuming, in case, only in case, in the event, as long as, "
    "so long as, on condition, on the condition, subject to, contingent on, conditional on, depending on, only when, "
    "only once, only after, as soon as"
)
WHENS = listed(
    "when, whenever, once, after, until, should, pending, upon receipt, on receipt, the moment, before they, "
    "upon delivery, on delivery, upon payment, on my signal, on demand, at the first sign, as a last resort, "
    "as needed, in response, weather permitting, were"
)
"""Wordings that may begin a condition, or only a piece of story."""

BEFORE_A_NAME = ARTICLES | _each("of more new additional extra x batch batches points point worth members nos units")
"""What may come between a number and the thing that it counts."""
SUMS = _each("+ - x * / = : -> @ each per month total cost costs leaves leaving left remaining balance upkeep base")
"""What a player's bookkeeping has besides figures and resources."""
BALANCES = listed(
    "leaves, leaves us, leaves me, that leaves, which leaves, leaving, leaving us, left, left over, remaining, remain, "
    "remains, remainder, balance, bal, new balance, closing balance, balance now, running total, in stock, "
    "stay behind, upkeep, upkeep saved, saves, which saves, saving"
)
"""Wordings that make a figure what the order leaves."""
PRICES = listed("cost, costs, costing, total cost, price, subtotal, debit, difference")
"""Those that make it what the player expects to pay."""
RATES = listed("each, apiece, per batch, a batch, rate, a rate, at a rate")
ORDINALS = listed("first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth")
PHASES = _each("dawn dusk noon midnight morning evening night assault skirmish battle opening siege ambush melee")
PLACES = _each(
    "north south east west upper lower old new great little fort port gate pass point bay ford bridge keep castle "
    "tower hill hills wood woods forest river lake sea isle island coast valley vale marsh fen fens field fields "
    "plain plains mountain mountains ridge road harbour harbor city town camp border crossing reach hollow peak moor "
    "front capital frontier walls gates gap wells flats downs falls springs cove cape strait desert canyon "
    "gorge marshes"
)
FORCES = _each("army armies fleet troops forces host raiders rebels invaders garrison")
LANDMARKS = PLACES | FORCES
"""Words that many places or forces have, so that one of them makes no two names alike."""
IRREGULAR = dict(map(str.split, listed(
    "built build, bought buy, gave give, given give, went go, gone go, laid lay, lent lend, made make, paid pay, "
    "rode ride, flew fly, sold sell, sent send, spent spend, took take, taken take, threw throw, thrown throw, "
    "wove weave, woven weave, left leave, brought bring, broke break, broken break, "
    "woke wake, woken wake, drawn draw, borne bear, stood stand, drew draw, got get"
)))  # fmt: skip
"""Past forms, each with its verb."""

NEGATIONS = _each(
    "no never neither nor nobody none nothing not nope nah cannot don't dont doesn't doesnt didn't didnt won't wont "
    "can't cant shan't isn't isnt aren't wasn't shouldn't wouldn't couldn't mustn't haven't hasn't"
)
NEVER_NAMES = NEGATIONS | ARTICLES | _each("if unless when and or next please immediately now level ii iii iv")
RETRACTIONS = _each(
    "cancel cancels cancelled canceled cancelling ignore ignored disregard scratch scrapped rescind rescinded "
    "retract retracted revoke revoked withdrawn superseded obsolete outdated postponed postpone nevermind nvm jk "
    "kidding joke joking sike example eg hypothetically hypothetical suppose imagine maybe perhaps possibly probably "
    "tbd tbc tentative tentatively provisional unconfirmed unsure undecided idk dunno thinking considering consider "
    "debating tempted wondering alternatively whichever rumour rumor rumours rumors reportedly apparently allegedly "
    "struck void idea ideas option later soon eventually someday tomorrow future ago yesterday previous previously "
    "earlier already formerly or either reference reminder fyi draft done undo remember "
    "almost nearly plan wrong youth childhood legend legends"
)
"""Words that take back an order, put it off or give it to someone else, wherever in its line they stand."""
UNREAL = _each(
    "i'd we'd would could can may might did does was were had how what why who where which whether their you "
    "enemy enemies whoever anyone regret report reports see saw spot spotted "
    "plan plans planning planned hope hopes hoping wish meant wanted threaten threatens refuse refuses declines "
    "stop stops halt cease ceases avoid skip forget forgot delay hold without instead rather remind strike "
    "demands asks says claims suggests proposes requests expects insists heard think thought tried fails "
    "failed unable pretends dreams promise promises promised used someone costs"
)
"""Words that make something else of the verb that they stand before."""
STATES = _each(
    "is are has have had know knows keep keeps hold holds save saves stay stays remain remains cost costs owe owes "
    "need needs own owns carries ask asks demand demands thanks total left balance income upkeep available -"
)
"""Words that make a statement of a line with no verb, or with its verb for a subject."""
OF_THE_ORDER = _each("this that order yet sure process run actually happening final official wait way mind really")
"""With a negation, they deny the order and not the story around it."""
VAGUE = _each("some few many several half most about around roughly approximately approx rest enough k")
ASKING = _each("will shall is are am do does can could would may")
TIMES = _each("month months turn year time week round season spring summer autumn winter")
MEASURES = _each("month months monthly year years yr yearly class aoe area size radius standing recurring repeat half")
"""An order that leaves one of these out is likely to run at another time or size than was meant."""
UNSAFE = RETRACTIONS | NEGATIONS | UNREAL | TIMES | VAGUE
UNSAFE |= _each("last next every per monthly but only again double triple each max always forever permanent")
UNSAFE |= _each("secret purpose earnest advance person artifice artificing artificers")
"""Words that could change an order, and so are never taken for a slip, a Note or part of a name."""

HARMLESS = _each(
    "order orders action actions my our the a of for from and this month month's monthly turn here here's are is as "
    "follows following below new revised updated corrected amended fixed final official actual current additional "
    "extra more other misc miscellaneous general main all ooc spoiler code select summary list post part i we do will "
    "magic magical mage mages spell spells casting castings preparation preparations enchantment enchantments "
    "enchanting summon summons summoning summonings artifice artificing countermagic military army armies navy "
    "fleet troops forces units movement movements move moves build builds building construction production industry "
    "recruitment economy economic budget spending finance finances purchases research ether wealth diplomacy "
    "diplomatic trade trades gifts transfers domestic foreign affairs logistics secret private only mod moderator "
    "hi hello hey everyone folks gm ok okay so right please thanks thank you thx cheers regards best re sorry late im "
    "edited expense expenses expenditure payment payments item entry"
)
"""A heading or a greeting that has no other words adds nothing to the orders under it."""
POINTERS = _each("order orders following below above these those")
"""Words with which one line speaks of others."""

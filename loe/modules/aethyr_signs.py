"""What onlookers see of an Aethyr surge: its sign, and how far and how long each severity reaches."""

SIGNS = (
    "for an instant all lights within 30 feet share one colour",
    "fires falter, then burn an odd hue for a minute",
    "a low note rings out of nearby steel",
    "shadows are slow to follow their owners",
    "a whiff of ozone gives way to blossom and is gone",
    "shining glyphs float past and dissolve",
    "blooms or toadstools sprout at the source",
    "a sudden wind tugs at pages, hair and clothes",
    "odds and ends hover an inch up, then fall",
    "a cloudless sky gives one peal of thunder",
    "voices murmur just below understanding",
    "an unseen player sounds a short tune",
    "hair bristles and fingers spark",
    "mirror images are slow to keep up",
    "each noise repeats itself after a second",
    "specks of light pour from the source and wink out",
    "rime or dew coats everything within 10 feet",
    "a pinhole opens briefly on a foreign sky",
    "the eyes or hair of the creature at its source shine dimly for a minute",
    "a little dust devil rises and dies down",
)
"""By the face of the d20."""

REACH = {
    "minor": "It touches its source or things within 10 feet, for a minute to an hour.",
    "moderate": "It touches creatures within 30 feet, for 10 minutes to a day.",
    "severe": "It covers 60 to 100 feet, at full strength for a minute to an hour, and may linger.",
    "critical": "It spreads up to a mile for hours or more, can change a creature or thing for good, and is noticed.",
    "catastrophic": "It spreads a mile or more, lasts a day or more, can reshape a place for good, and is noticed.",
}

"""Expressions, each with texts that it takes and texts that it does not."""

_ENGLISH = [
    ("harbour fire", ["Fires hit the Harbour."], ["The harbour is shut.", "An arbour fire."]),
    ("harbour AND fire", ["A fire at the harbour."], ["A fire and a flood."]),
    ("fire and flood", ["Flood and fire."], ["Flood, fire."]),
    ("fire, flood", ["A flood.", "A fire."], ["A storm."]),
    (", fire,, flood、storm,", ["A storm."], ["A gale."]),
    ("fire OR flood", ["A flood."], ["A storm or a gale."]),
    ("harbour fire, flood -Ashby", ["A harbour fire in Ashby.", "A flood."], ["Ashby flooded."]),
    ('"Orrin Ferries"', ["Orrin Ferries’ boss.", "An Orrin\nferry."], ["Ferries of Orrin."]),
    ("“Orrin Ferries”", ["Orrin Ferries paid."], ["They left Orrin. Ferries were late."]),
    ('"Bank of Selden"', ["The Bank of Selden."], ["A bank in Selden."]),
    ('"fire OR flood"', ["Fire or flood."], ["A fire."]),
    ("BP -Hayward", ["BP paid."], ["BP’s Hayward left.", "Hayward left."]),
    ("BP –Hayward", ["BP paid."], ["BP’s Hayward left."]),
    ("BP NOT Hayward", ["bp paid."], ["BP and Hayward."]),
    ("-Ashby", ["A fire."], ["Ashby burned."]),
    ("-Ashby -fire", ["A flood."], ["A fire."]),
    ("flood OR NOT fire", ["A gale.", "Fire and flood."], ["A fire."]),
    ('oil -"oil spill"', ["Oil rose, with no spill."], ["The oil spill grew."]),
    ("oil -(spill, leak)", ["Oil rose."], ["An oil leak."]),
    ("oil -(spill -small)", ["A small oil spill."], ["An oil spill."]),
    ("ferries AND (court OR fine)", ["Ferries fined."], ["The court sat.", "Ferries ran."]),
    ("Selden - Ashby", ["Ashby beat Selden."], ["Selden won."]),
    ("WHO", ["The WHO’s chief.", "The W.H.O. met."], ["Who knew?", "The man who left."]),
    ("who", ["The WHO met.", "Who knew?"], []),
    ("US", ["The US left.", "A U.S.-led force."], ["They told us.", "Tell Us More"]),
    ("U.S.", ["The US left.", "The U. S. left."], ["They told us."]),
    ("troops -US", ["Troops told us."], ["US troops left."]),
    ('"US troops"', ["US troops left."], ["The US gave us troops."]),
    ('troops -"US troops"', ["The US gave us troops."], ["US troops left."]),
    ("AIDS", ["AIDS spread.", "The fight against Aids."], ["It aids them.", "Aid came."]),
    ("ICE", ["ICE agents came."], ["Ice covered the lake.", "Boats Stuck in Ice"]),
    ("NASA", ["Nasa flew."], []),
    ("HARBOUR", ["The harbour."], []),
    ("OIL SPILL", ["An oil spill."], []),
    ('"SWIFT"', ["Banks left SWIFT."], ["A swift end."]),
    ("aid", ["Aid came."], ["He said so."]),
    ("Haiti’s", ["Haiti's port.", "In Haiti."], ["It’s here."]),
    ("Preval", ["René Préval.", "Pre\u0301val."], []),
    ("Préval Tromsø Straße", ["PREVAL, Tromso, Strasse."], []),
    ("Port-au-Prince", ["In Port au Prince."], ["The prince left port."]),
    ("Selden-Ashby", ["Ashby beat Selden."], []),
    ("AT&T", ["AT&T rose."], ["Don't look at it."]),
    ("F-35", ["Two F-35 jets."], ["Row F has 35 seats."]),
    ("230,000", ["Up to 230,000 fled."], ["230 of 5,000 fled."]),
    ("737,747", ["A 747 landed."], []),
    ("港口火灾", ["港口火灾。"], ["火灾在港口。"]),
    ("火", ["港口发生火灾"], ["洪水"]),
    ("ท่าเรือ", ["ไฟไหม้ท่าเรือเมื่อคืน"], ["ไฟไหม้"]),
]
_OTHERS = {
    "fr": [("fermé", ["La gare est fermée."], []), ("fermee", ["La gare est fermée."], [])],
    "es": [("inundaciones", ["Una inundación."], []), ("inundacion", ["Una inundación."], [])],
    "hi": [("आग", ["बंदरगाह में आग लगी।"], ["बंदरगाह बंद है।"])],
}
CASES = [
    (language, expression, text, text in taken)
    for language, rows in {"en": _ENGLISH, **_OTHERS}.items()
    for expression, taken, left in rows
    for text in taken + left
]

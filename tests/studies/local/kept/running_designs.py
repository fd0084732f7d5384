"""The designs of the running studies that release 0.2.0 left: each flow, each source of advice, each type of answer.

The cases' ids are no serial numbers, because format 1 seeded its draws with them and format 2 does not.
"""

IDS = ["kx-83", "ab-07", "zq-15", "mm-42", "de-99", "pt-31", "hw-58", "cs-26"]
ROLE = {"name": "role", "text": "What is your role?", "options": ["resident", "specialist"]}
COMMON = {
    "consent": "I **agree**.",
    "instructions": "Look closely.",
    "debrief": "The AI was made up.",
    "thanks": "Bye.",
}


def case_rows(task, **columns):
    """One row for each truth. A column is a list of cells, or one text in which `ID` becomes the case's id."""
    rows = []
    for number, case in enumerate(IDS[: len(columns["truth"])]):
        row = {"task": task, "case": case}
        for name, cells in columns.items():
            row[name] = cells.replace("ID", case) if isinstance(cells, str) else cells[number]
        rows.append(row)
    return rows


SEQUENTIAL = {
    "seed": 11,
    "profile": [ROLE],
    "stratify_by": ["role"],
    "arms": [{"name": "all", "support": ["AI", "XAI"]}],
    "schedule": {"break_every": 4},
    "tasks": [
        {
            "name": "fracture",
            "question": "Is it broken?",
            "answer": {"uncertain": True},
            "intermediate": True,
            "advice": {"confidence": "score"},
            "explanations": [{"kind": "heatmap", "column": "map"}, {"kind": "text", "column": "why"}],
            "questions": {"final": [{"name": "clear", "text": "Clear?", "type": "scale", "only_with": "explanation"}]},
        },
        {
            "name": "rent",
            "question": "What rent would you ask?",
            "answer": {"type": "number", "unit": "USD", "min": 100, "max": 900},
            "confidence": None,
            "views": [],
            "facts": ["size"],
            "advice": {"source": "relative", "change": [0.1, 0.2], "decimals": 1},
            "explanations": [{"kind": "counterfactual", "column": "if_{advice}"}],
        },
    ],
    "after": [{"name": "trust", "scale": {"items": ["It helped.", "It misled."], "reversed": [2]}}],
}
SEQUENTIAL_CASES = [
    *case_rows(
        "fracture",
        truth=["yes", "no", "yes", "no", "yes", "no"],
        advice=["yes", "no", "no", "uncertain", "yes", "no"],
        use=["practice", "study", "study", "study", "study", "check"],
        feedback=["The front edge is *low*.", "", "", "", "", ""],
        score=["91%", "80%", "55%", "50%", "73%", "99%"],
        image="ID.png",
        map="ID-map.png",
        why="It says **{advice}** for the shape.",
    ),
    *case_rows(
        "rent",
        truth=["", "", "", ""],
        size=["30 m²", "45 m²", "60 m²", "75 m²"],
        if_up="Without a lift, *less* than {advice}.",
        if_down="With a lift, *more* than {advice}.",
    ),
]

SEPARATE = {
    "seed": 12,
    "arms": [{"name": "all", "flow": "separate"}],
    "schedule": {"batches": 2, "batches_per_round": 1, "washout_days": 14},
    "tasks": [
        {
            "name": "grade",
            "question": "What is the grade?",
            "answer": {"type": "ordinal", "options": [0, 1, 2, 3, 4], "cut": 2},
            "advice": {"source": "simulated", "sensitivity": 0.75, "specificity": 0.75},
            "explanations": [{"kind": "heatmap", "column": "map", "any_advice": True}],
        }
    ],
}
SEPARATE_CASES = case_rows("grade", truth=[0, 3, 1, 4, 0, 2, 1, 3], image="ID.png", map="ID-map.png")

AI_FIRST = {
    "seed": 13,
    "language": "it",
    # Ten readers are no whole number of blocks of six.
    "readers": 10,
    "arms": [
        {"name": "explained", "flow": "ai_first", "weight": 2},
        {"name": "bare", "flow": "ai_first", "support": ["AI"]},
    ],
    "tasks": [
        {
            "name": "chest",
            "question": "Qual è la diagnosi?",
            "answer": {"type": "choice", "options": ["normale", "polmonite", "edema"]},
            "advice": {"source": "simulated", "accuracy": 0.75, "per_reader": True, "withhold": 0.25},
            "explanations": [{"kind": "features", "column": "features", "any_advice": True}],
            "cases_per_reader": 4,
        }
    ],
}
AI_FIRST_CASES = case_rows(
    "chest",
    truth=["normale", "polmonite", "edema", "normale", "polmonite", "edema", "normale", "normale"],
    image="ID.png",
    features="Opacità: 0.4 | Età: -0.2",
)

UNAIDED = {
    "seed": 14,
    "choose_tasks": True,
    "arms": [{"name": "all", "flow": "unaided"}],
    "tasks": [
        {
            "name": "suspicion",
            "question": "How likely is cancer?",
            "answer": {"type": "rating", "cut": 60},
            "order": "listed",
            "order_lists": ["list_1", "list_2"],
            "questions": {"initial": [{"name": "quality", "text": "How good is the image?", "type": "scale"}]},
        },
        {
            "name": "angle",
            "question": "What is the angle?",
            "answer": {"type": "number", "unit": "°", "min": 0, "max": 40, "tolerance": 10},
        },
    ],
}
UNAIDED_CASES = [
    *case_rows("suspicion", truth=["yes", "no", "no", "yes"], image="ID.png", list_1=[1, 2, 3, 4], list_2=[3, 1, 4, 2]),
    *case_rows("angle", truth=[12, 25.5, 31], image="ID.png"),
]

# Each study's definition and case table, by its name.
DESIGNS = {
    "sequential": (COMMON | SEQUENTIAL, SEQUENTIAL_CASES),
    "separate": (COMMON | SEPARATE, SEPARATE_CASES),
    "ai-first": (COMMON | AI_FIRST, AI_FIRST_CASES),
    "unaided": (COMMON | UNAIDED, UNAIDED_CASES),
}

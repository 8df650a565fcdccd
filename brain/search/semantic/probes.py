"""Texts that share no subject, by which a model's cosines are put on one scale. Model-written."""

ENGLISH = (
    "The ferry leaves the harbour at dawn.",
    "Compound interest doubles a debt in nine years.",
    "Knead the dough until it is smooth.",
    "Which violinist won the competition?",
    "The compiler rejects unused variables.",
    "Glaciers carved this valley long ago.",
)

# A multilingual model finds texts alike for being in one language, or for being notes at all.
NOTES = (
    "Beekeeping: The second hive swarmed on 12 May, so I bought a new frame.",
    "Pottery: The blue glaze cracks above 1,200 degrees.",
    "Lighthouse: What the keeper told us about the fog.",
    "Fencing: My mask is too tight, and the club lends none.",
    "Sternwarte: Das große Fernrohr ist seit März außer Betrieb.",
    "Aquarium: Ich wechsle jeden zweiten Sonntag ein Drittel des Wassers.",
    "Origami: Für den Kranich braucht man dünnes Papier.",
    "Reliure : J'ai recousu le dos du vieil atlas avec du fil de lin.",
    "Spéléologie : La grotte est inondée de novembre à avril.",
    "Marionnettes : Il manque une ficelle au loup.",
    "Cestería: El mimbre se deja en remojo toda la noche.",
    "Molino: Fuimos a ver las aspas nuevas el 3 de junio.",
    "Sellos: Me falta el de dos pesetas para completar la serie.",
    "Mosaico: Le tessere dorate sono finite a metà del lavoro.",
    "Farol: A maré cobre o caminho duas vezes por dia.",
    "Klompen: Wilgenhout is het makkelijkst te snijden.",
    "Витраж: Красное стекло я заказал ещё в январе.",
    "Голубятня: Крышу нужно перекрыть до первого снега.",
    "Кузница: Наковальня весит сорок килограммов.",
    "Latawiec: Sznurek zerwał się przy silnym wietrze.",
    "盆栽：松の針金は秋に外す。",
    "书法：这支毛笔适合写小楷。",
    "الخيمة: انكسر أحد الأوتاد في الرمل.",
    "चरखा: सूत बार बार टूट जाता है।",
)

# Please do not read this file while tuning: it is the held-out third, which only `--unseen` scores.
# Written and labelled by a model, and drawn at random from each brain's questions of each case.
English:
  inflection:
    - query: longest distance I've swum
      evidence: {Swimming: a mile without stopping}
  compound:
    - query: what did the therapist tell me to do?
      evidence: {Health/Knee: wall sits}
  other language:
    - query: How many eggs go in the Spanish omelette?
      evidence: {Cooking/Tortilla de patatas: Seis huevos}
  past:
    - query: what did the cat use to eat
      evidence: {Cat: Royal Canin}
  as of:
    - query: user's mobile provider and monthly cost
      asOf: '2025-05-01'
      evidence: {Mobile plan: Giffgaff}
  present:
    - query: Who's my dentist?
      evidence: {Dentist: Dr Marsh}
      absent: Okafor
  period:
    - query: problems on the viaduct job
      until: '2026-02-28'
      evidence: {Work/Viaduct: wrong bolt holes}
  many answers:
    - query: list all my trips
      evidence: {Travel/Lisbon: Alfama, Travel/Skye: Glenbrittle, Travel/Ghent: Eurostar, Travel/Tromsø: northern lights, Travel/Seville: Easter week, Travel/Pembrokeshire: coast path}
  same title:
    - query: work contacts
      evidence: {Work/Contacts: extension 214}
  boilerplate:
    - query: how does the owner like answers to be written?
      evidence: {preferences/Communication: Short answers}
  unrelated:
    - kubernetes ingress timeout
    - How do I write a recursive common table expression in PostgreSQL that walks a tree of categories?
    - how do black holes evaporate
    - What did the lawyer say about the divorce?
    - my Netflix password
    - bitcoin halving
    - thanks, that's all for now
    - React useEffect runs twice
    - When is the piano tuner coming?
    - Can you summarise the plot of Hamlet in two paragraphs for a class of twelve-year-olds?
German:
  inflection:
    - query: Wann muss ich den Apfelbaum schneiden?
      evidence: {Garten/Obst: im Februar geschnitten}
  compound:
    - query: wo sind meine Reifen?
      evidence: {Auto: beim Händler in Bardowick}
  other language:
    - query: Bis wann kann ich das Zimmer kostenlos stornieren?
      evidence: {Büro/Tagung: until 1 May}
  past:
    - query: Wo habe ich früher gewohnt?
      evidence: {Wohnort: Hamburg}
  as of:
    - query: Zu welchem Arzt gehe ich?
      asOf: '2025-09-01'
      evidence: {Hausarzt: Petersen}
  present:
    - query: Wo wohne ich?
      evidence: {Wohnort: Lüneburg}
      absent: Eimsbüttel
  period:
    - query: Was wurde am Zahn gemacht?
      since: '2026-01-01'
      until: '2026-03-31'
      evidence: {Gesundheit/Zahn: Wurzelbehandlung}
  many answers:
    - query: Nenne alle meine Kunden
      evidence: {Kunden/Medira: Beatmungsgeräte, Kunden/Orthoplan: Beipackzettel, Kunden/Dentalux: Katalog, Kunden/Cardiomed: Herzschrittmachern, Kunden/Visiotec: Augenlaser, Kunden/Northbridge: London agency}
  same title:
    - query: Welche Termine gibt es im Garten?
      evidence: {Garten/Termine: ersten Samstag}
  boilerplate:
    - query: Welche Leute haben einen Schlüssel zu meiner Wohnung?
      evidence: {Leute/Nachbarin: Zweitschlüssel}
  unrelated:
    - Wie hoch ist der Kilimandscharo?
    - Wie heißt der Klassenlehrer meines Sohnes?
    - Wann war meine Hochzeit?
    - Golf Handicap berechnen
    - Welche Saiten brauche ich für die Geige?
    - Wie funktioniert ein Kernreaktor?
    - Motorradhelm Größe
    - Wie weit ist der Mond entfernt?
    - gordischer Knoten Bedeutung
    - Wie viel Salz gehört in ein Meerwasseraquarium mit Korallen?
French:
  inflection:
    - query: Comment stériliser un bocal ?
      evidence: {Cuisine/Conserves: vingt minutes}
  compound:
    - query: quel carburant pour la bineuse
      evidence: {Potager/Outils: sans-plomb 98}
  other language:
    - query: What is the user's daughter allergic to?
      evidence: {Enfants/Allergie: arachides}
  past:
    - query: C'était quoi mon ancienne banque ?
      evidence: {Banque: Société Générale}
  as of:
    - query: Où habite la famille ?
      asOf: '2025-04-01'
      evidence: {Logement: Villeurbanne}
  present:
    - query: Qui est le pédiatre des enfants ?
      evidence: {Enfants/Pédiatre: Benali}
      absent: Roche
  period:
    - query: qu'est-il arrivé à ma cheville
      until: '2026-02-15'
      evidence: {Santé/Cheville: Entorse}
  many answers:
    - query: Liste toutes les courses que j'ai faites
      evidence: {Courses/Paris: Semi-marathon, Courses/Annecy: premier marathon, Courses/Lyon: Dix kilomètres, Courses/SaintéLyon: dans la boue, Courses/Marseille: calanques, Courses/Vercors: Kilomètre vertical}
  same title:
    - query: Quel est le budget des travaux ?
      evidence: {Travaux/Budget: 14 000}
  boilerplate:
    - query: Lequel de mes proches a nos clés ?
      evidence: {Proches/Voisin: double de nos clés}
  unrelated:
    - photosynthèse
    - Qui a écrit Les Misérables ?
    - erreur de segmentation en C
    - Peux-tu m'expliquer les causes de la Révolution française et le rôle qu'y ont joué les philosophes ?
    - règles du rugby à sept
    - théorème de Pythagore
    - Où ai-je rangé mes skis ?
    - Quelle est la profondeur du lac Baïkal ?
    - mon abonnement au théâtre
    - configurer un proxy nginx
Spanish:
  inflection:
    - query: ¿dónde guardamos la nuez?
      evidence: {Obrador/Alérgenos: cubo rojo}
  compound:
    - query: qué me dijo el fisio
      evidence: {Salud/Muñeca: férula}
  other language:
    - query: What is the user's dog afraid of?
      evidence: {Perro: petardos}
  past:
    - query: mi furgoneta anterior
      evidence: {Furgoneta: Kangoo}
  as of:
    - query: ¿A cuánto vendo la barra?
      asOf: '2025-12-01'
      evidence: {Obrador/Precio de la barra: '1,10'}
  present:
    - query: ¿qué día tengo baile?
      evidence: {Baile: domingos}
      absent: tango
  period:
    - query: averías del horno
      since: '2025-10-01'
      until: '2025-12-31'
      evidence: {Obrador/Horno: resistencia}
  many answers:
    - query: ¿Qué montañas he subido?
      evidence: {Monte/Moncayo: Cumbre, Monte/Aneto: Coronado, Monte/Turbón: Subido, Monte/Perdido: Por fin arriba}
  same title:
    - query: ¿Cómo se hace la limpieza en el obrador?
      evidence: {Obrador/Limpieza: se desmonta}
  boilerplate:
    - query: ¿Qué gente tiene llaves de mi casa?
      evidence: {Gente/Vecina: copia de mis llaves}
  unrelated:
    - ¿Cuál es la capital de Kazajistán?
    - agujeros negros
    - ¿Cómo se llama la profesora de mi hija?
    - bucle infinito en JavaScript
    - masa del electrón
    - afinar un ukelele
    - ¿Cuántos anillos tiene Saturno?
    - ¿Qué dijo el abogado del divorcio?
    - tejer una bufanda
    - ¿En qué se diferencian un violín y una viola, y cuál es más fácil para un principiante?
Russian:
  inflection:
    - query: у кого есть ребёнок
      evidence: {Сестра: трое детей}
  compound:
    - query: когда кончается паспорт
      evidence: {Документы: до мая 2031}
  other language:
    - query: До скольки надо выехать из гостиницы?
      evidence: {Отпуск/Hotel: by eleven}
  past:
    - query: Какой ноутбук у меня был до этого?
      evidence: {Ноутбук: ThinkPad}
  as of:
    - query: Какой у меня оператор?
      asOf: '2025-03-01'
      evidence: {Тариф: МТС}
  present:
    - query: Каким спортом я занимаюсь?
      evidence: {Спорт: скалодром}
      absent: бассейн
  period:
    - query: Чем лечили спину?
      until: '2026-03-01'
      evidence: {Здоровье/Спина: диклофенак}
  many answers:
    - query: Перечисли все мои доклады и выступления
      evidence: {Доклады/Стачка: идемпотентности, Доклады/Митап: профилирование, Доклады/Подкаст: гостем выпуска, Доклады/HighLoad: шардирование, Доклады/CodeFest: сверке платежей, Доклады/Университет: лекцию}
  same title:
    - query: как устроен деплой в billing
      evidence: {Billing/Деплой: ArgoCD}
  boilerplate:
    - query: Какие люди могут открыть нашу квартиру, у кого ключи?
      evidence: {Люди/Сосед: запасные ключи}
  unrelated:
    - Как зовут моего попугая?
    - Сколько спутников у Марса?
    - Нужно смешное поздравление в стихах для бухгалтера, который уходит на пенсию и обожает оперу
    - права человека в Древнем Риме
    - Где лежит мой акваланг?
    - Кто выиграл чемпионат мира по хоккею?
    - машина времени Уэллса
    - Как образуется торнадо?
    - мой абонемент в филармонию
    - Чем отличается крокодил от аллигатора и кто из них дольше живёт в неволе?

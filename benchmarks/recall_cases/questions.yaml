# Questions to tune on, by brain and case. Written and labelled by a model.
# benchmarks/cases.py describes the format.
English:
  inflection:
    - query: did we ever have a mouse problem?
      evidence: {Allotment/Shed: Mice chewed}
    - query: where do I get a knife done when it's blunt
      evidence: {Cooking/Knives: market stall}
  compound:
    - query: the washer is showing an error code, what now?
      evidence: {House/Dishwasher: drain filter is blocked}
    - query: my watch is flat, where's the lead?
      evidence: {Smartwatch: clip cable}
  other language:
    - query: how long is the warranty on the bridge bearings
      evidence: {Work/Lieferant: fünf Jahre}
    - query: Did the landlady return the deposit?
      evidence: {Travel/Piso en Sevilla: la devolvió}
  past:
    - query: where did I live before?
      evidence: {Home: Leeds}
    - query: What was my previous car?
      evidence: {Car: Skoda Fabia}
  as of:
    - query: Which asthma inhaler am I on?
      asOf: '2025-12-01'
      evidence: {Asthma: Clenil 100}
    - query: what night is choir
      asOf: '2026-02-01'
      evidence: {Choir: Tuesdays}
  present:
    - query: what time is standup these days
      evidence: {Work/Standup: 09:00}
      absent: 08:15
    - query: Where does the user live?
      evidence: {Home: Hebden Bridge}
      absent: Otley Road
  period:
    - query: what was done to the boiler?
      since: '2026-04-01'
      until: '2026-04-30'
      evidence: {House/Boiler: expansion vessel}
    - query: shoulder treatment
      since: '2026-03-01'
      until: '2026-06-30'
      evidence: {Health/Shoulder: steroid injection}
  many answers:
    - query: Which books have I read?
      evidence: {Reading/Middlemarch: Finished in March, Reading/Piranesi: two evenings, Reading/Stoner: Finished on the train, Reading/Small Things Like These: one sitting, Reading/Orbital: Finished in the tent}
    - query: walk me through buying the house, in order
      evidence: {House/Viewing: 17 May, House/Offer: 2 June, House/Survey: July 2025, House/Mortgage: 8 August, House/Completion: 19 September}
    - query: What recipes have I saved?
      evidence: {Cooking/Dal: Red lentils, Cooking/Sourdough: 500 g flour, Cooking/Tortilla de patatas: Seis huevos, Cooking/Flapjacks: golden syrup, Cooking/Chutney: Green tomatoes}
    - query: give me a rundown of my health problems
      evidence: {Health/Knee: wall sits, Health/Hay fever: Fexofenadine, Health/Shoulder: Slipped on ice, Asthma: Fostair}
    - query: Name everyone I have notes on
      evidence: {People/Next door: retired couple, People/Godson: octopuses, People/Old tutor: Lindqvist, People/Colleague: QGIS, People/Best friend: Vegan}
    - query: what have I grown on the allotment so far
      evidence: {Allotment/Potatoes: Charlotte, Allotment/Beans: Runner beans}
    - query: What are my monthly outgoings?
      evidence: {Money/Charity: £15, Money/Energy: £118, Mobile plan: £8, Money/Council tax: Band B}
  same title:
    - query: how are my photos backed up?
      evidence: {Photos/Backup: Synology}
    - query: budget for the allotment
      evidence: {Allotment/Budget: £150}
  boilerplate:
    - query: What is known about my godson?
      evidence: {People/Godson: octopuses}
    - query: which people have a key to my place?
      evidence: {People/Next door: hold a key}
  unrelated:
    - What is the capital of Mongolia?
    - Who won the 1998 World Cup?
    - explain quantum entanglement like I'm five
    - violin
    - What's my daughter's school called?
    - bridge card game bidding conventions
    - cat command flags in Unix
    - horse riding lessons
    - translate good morning into Swahili
    - Why did the Ottoman Empire collapse?
    - I have to give a toast at a retirement party next week and would like three jokes about accountants
    - Which key is Beethoven's Fifth in?
    - tattoo aftercare
    - How deep is the Mariana Trench?
    - what size is my motorcycle helmet
    - rules of the House of Lords
    - What is known about dark matter?
    - chess openings for beginners
    - aquarium water hardness
    - who invented the telescope
German:
  inflection:
    - query: wer hat einen Hund
      evidence: {Schwester: zwei Hunde}
    - query: Von wem konnte ich mir mal was leihen?
      evidence: {Leute/Studienfreund: 500 Euro geliehen}
  compound:
    - query: Haftpflicht
      evidence: {Policen/Beruf: Hiscox}
    - query: Die Spülmaschine streikt, muss ich die Reparatur selbst zahlen?
      evidence: {Haus/Küchengeräte: Garantie bis Oktober 2027}
  other language:
    - query: who is my tax advisor?
      evidence: {Büro/Steuer: Frau Albers}
    - query: Wie lange muss das Bananenbrot in den Ofen?
      evidence: {Küche/Banana bread: 55 minutes}
  past:
    - query: Was war mein alter Stundensatz?
      evidence: {Büro/Stundensatz: 65 Euro}
    - query: Bei welcher Kasse war ich vor dem Wechsel versichert?
      evidence: {Krankenkasse: Barmer}
  as of:
    - query: Wie viel Thyroxin nehme ich?
      asOf: '2026-01-15'
      evidence: {Schilddrüse: 50 Mikrogramm}
    - query: Stromanbieter
      asOf: '2025-06-01'
      evidence: {Strom: Vattenfall}
  present:
    - query: wann ist Yoga
      evidence: {Yoga: Donnerstags}
      absent: Montags um 19
    - query: Mit welchem Programm übersetzt die Nutzerin?
      evidence: {Büro/Software: memoQ}
      absent: Trados
  period:
    - query: Was war mit der Heizung?
      since: '2025-10-01'
      until: '2025-10-31'
      evidence: {Haus/Heizung: Umwälzpumpe}
    - query: Änderungen an der Website
      since: '2026-05-01'
      until: '2026-08-31'
      evidence: {Büro/Website: neuen Hoster}
  many answers:
    - query: Auf welchen Konzerten war ich schon?
      evidence: {Konzerte/Elbphilharmonie: Mahlers Zweite, Konzerte/Stadtpark: Element of Crime, Konzerte/Johanniskirche: Orgelabend, Konzerte/Laeiszhalle: Igor Levit, Konzerte/Hurricane: Festival}
    - query: Wie lief das mit dem Segelschein, der Reihe nach?
      evidence: {Segeln/Anmeldung: 3. Mai, Segeln/Erste Stunde: 24. Mai, Segeln/Theorie: 5. Juli, Segeln/Durchgefallen: 16. August, Segeln/Bestanden: 27. September}
    - query: Welche Versicherungen besitze ich?
      evidence: {Policen/Beruf: Hiscox, Policen/Hausrat: HUK, Policen/Zähne: Zusatzversicherung, Policen/Ausland: Reiseschutz, Krankenkasse: Techniker}
    - query: Was für Gerichte kann ich kochen?
      evidence: {Küche/Grünkohl: Hafergrütze, Küche/Brot: Roggen, Küche/Rote Grütze: Johannisbeeren, Küche/Banana bread: bananas, Küche/Spargel: Dampf}
    - query: Zähl meine Beschwerden auf
      evidence: {Gesundheit/Rücken: Stehtisch, Gesundheit/Migräne: Rotwein, Gesundheit/Zahn: Füllung, Gesundheit/Blutwerte: Eisen}
    - query: Nenne mir die Tiere in meinem Garten
      evidence: {Garten/Maulwurf: Schutz, Garten/Igel: Reisighaufen}
    - query: Was ist im Haus schon alles kaputtgegangen?
      evidence: {Haus/Heizung: Umwälzpumpe, Haus/Fenster: Dichtungsband}
  same title:
    - query: Sicherung meiner Fotos
      evidence: {Fotos/Sicherung: USB-Platten}
    - query: Was sind die Kosten fürs Segeln?
      evidence: {Segeln/Kosten: 420 Euro}
  boilerplate:
    - query: what is known about the Maulwurf?
      evidence: {Garten/Maulwurf: unter Schutz}
    - query: Was ist im Garten undicht?
      evidence: {Garten/Laube: Das Dach}
  unrelated:
    - Quantenverschränkung
    - Wer hat die Relativitätstheorie aufgestellt?
    - Docker Container startet nicht
    - Kannst du mir erklären, warum das Weströmische Reich untergegangen ist und welche Rolle die Goten dabei spielten?
    - Abseitsregel
    - Was fressen Pinguine?
    - Tätowierung pflegen
    - Hauptstadt von Paraguay
    - danke, das war's
    - Ich suche ein lustiges Gedicht zum Ruhestand eines Feuerwehrmanns, höchstens acht Zeilen lang
    - Schach Eröffnung Sizilianisch
    - Wer regierte im Haus Habsburg zuletzt?
    - Passwort fürs Onlinespiel
    - Was hat die Hebamme gesagt?
    - Wie löst man quadratische Gleichungen?
    - Reitstunden
    - Warum ist der Himmel blau?
    - Wo steht mein Wohnmobil?
    - Bundesliga Tabelle
    - Vulkanausbruch auf Island
French:
  inflection:
    - query: qui a un cheval dans la famille ?
      evidence: {Frère: des chevaux}
    - query: quelle couleur avait-on choisie pour peindre ?
      evidence: {Travaux/Salon: vert sauge}
  compound:
    - query: Qu'a dit la kiné ?
      evidence: {Santé/Dos: gainage}
    - query: garantie des appareils ménagers
      evidence: {Maison/Électroménager: cinq ans}
  other language:
    - query: Qu'est-ce que je mets dans la soupe au potiron ?
      evidence: {Cuisine/Pumpkin soup: coconut milk}
    - query: Faut-il apporter des draps à la location ?
      evidence: {Vacances/Gîte: does not provide sheets}
  past:
    - query: Où est-ce que je travaillais avant ?
      evidence: {Employeur: clinique du Parc}
    - query: Comment j'allais au boulot autrefois ?
      evidence: {Trajet: en métro}
  as of:
    - query: mon traitement pour la tension
      asOf: '2026-01-01'
      evidence: {Tension: amlodipine}
    - query: Combien coûte la mutuelle ?
      asOf: '2025-11-20'
      evidence: {Mutuelle: 96 euros}
  present:
    - query: je suis d'astreinte tous les combien ?
      evidence: {Bloc/Astreintes: sur trois}
      absent: sur cinq
    - query: Qui garde mon fils après l'école en ce moment ?
      evidence: {Enfants/Garde: périscolaire}
      absent: nounou
  period:
    - query: Qu'a-t-on fait sur la toiture ?
      since: '2026-04-01'
      until: '2026-06-30'
      evidence: {Maison/Toiture: solin refait}
    - query: réparations de la voiture
      since: '2026-01-01'
      until: '2026-03-31'
      evidence: {Voiture: Batterie à plat}
  many answers:
    - query: Retrace les étapes des travaux de la salle de bains dans l'ordre
      evidence: {Travaux/Devis: 8 septembre, Travaux/Démolition: 29 septembre, Travaux/Plomberie: 20 octobre, Travaux/Carrelage: 17 novembre, Travaux/Réception: 12 janvier}
    - query: quelles sont toutes mes recettes ?
      evidence: {Cuisine/Gratin: Pommes de terre, Cuisine/Crêpes: farine, Cuisine/Vinaigrette: moutarde, Cuisine/Pumpkin soup: Roast, Cuisine/Confiture: Coings}
    - query: Qu'est-ce que je cultive au potager ?
      evidence: {Potager/Courgettes: Deux pieds, Potager/Cerisier: filet, Potager/Ail: Planté}
    - query: Fais-moi la liste de mes proches
      evidence: {Proches/Voisin: perceuse, Proches/Marraine: libraire, Proches/Belle-mère: porc, Proches/Cousine: Sage-femme, Proches/Témoin: meilleur ami}
    - query: Quels soucis de santé ai-je eus ?
      evidence: {Santé/Dos: gainage, Santé/Cheville: Entorse, Santé/Vue: Lentilles, Tension: ramipril}
    - query: Fais le point sur mes finances
      evidence: {Argent/Impôts: Prélèvement, Argent/Livret: livret A, Argent/Retraite: trimestres, Argent/Dons: Restos, Argent/Crédit: Mensualité}
    - query: Cite les activités des enfants
      evidence: {Enfants/Piscine: Bonnet, Enfants/Solfège: conservatoire}
  same title:
    - query: mes horaires au bloc
      evidence: {Bloc/Horaires: Prise de poste}
    - query: quel matériel emporter pour une course ?
      evidence: {Courses/Matériel: Frontale}
  boilerplate:
    - query: What is known about the pucerons in the potager?
      evidence: {Potager/Pucerons: Savon noir}
    - query: À quelle heure part le bateau pour les vacances ?
      evidence: {Vacances/Ferry: 23 h}
  unrelated:
    - Quelle est la capitale du Népal ?
    - Comment s'appelle mon perroquet ?
    - Quand a lieu mon audience au tribunal ?
    - tension aux bornes d'un condensateur
    - Pourquoi les dinosaures ont-ils disparu ?
    - permis moto
    - Quel est le code de mon coffre-fort ?
    - merci, bonne soirée
    - Combien de lunes a Jupiter ?
    - J'aimerais un discours drôle pour le départ d'un comptable qui collectionne les timbres et adore l'opéra
    - cours du bitcoin
    - dissolution du bloc soviétique
    - Qui a gagné Roland-Garros en 2010 ?
    - apprendre le japonais
    - Qu'a dit le notaire sur l'héritage ?
    - marché des obligations américaines
    - Comment se forme un ouragan ?
    - tricoter une écharpe
    - Quelle différence y a-t-il entre un alligator et un crocodile, et lequel vit le plus longtemps ?
    - mythologie égyptienne
Spanish:
  inflection:
    - query: ¿Cuánto hay que darle de comer al pez?
      evidence: {Casa/Estanque: una vez al día}
    - query: ¿Quién me tenía que devolver dinero?
      evidence: {Gente/Socia: tres mil euros}
  compound:
    - query: ¿con qué corto el césped?
      evidence: {Casa/Jardín: en el trastero}
    - query: La vajilla sale con manchas blancas, ¿qué le falta a la máquina?
      evidence: {Casa/Lavavajillas: echarle sal}
  other language:
    - query: ¿Qué lleva la tarta de zanahoria?
      evidence: {Recetas/Carrot cake: four carrots}
    - query: ¿A qué hora sale mi vuelo?
      evidence: {Viaje/Dublín: 06:40}
  past:
    - query: ¿Dónde vivía antes de mudarme?
      evidence: {Domicilio: Zaragoza}
    - query: ¿A quién le compraba antes la harina?
      evidence: {Obrador/Harina: Harinas Polo}
  as of:
    - query: medicación para la diabetes
      asOf: '2026-03-01'
      evidence: {Diabetes: metformina}
    - query: ¿Con qué compañía tengo el móvil?
      asOf: '2025-07-01'
      evidence: {Móvil: Movistar}
  present:
    - query: ¿A qué hora abre la panadería?
      evidence: {Obrador/Apertura: seis y media}
      absent: siete de la mañana
    - query: ¿Dónde vive ahora la usuaria?
      evidence: {Domicilio: Utebo}
      absent: Delicias
  period:
    - query: ¿Qué le pasó al perro?
      since: '2026-05-01'
      until: '2026-07-31'
      evidence: {Perro: procesionaria}
    - query: ¿Cómo salieron los análisis?
      until: '2026-03-31'
      evidence: {Salud/Análisis: '142'}
  many answers:
    - query: Dime todos los cursos que he hecho
      evidence: {Cursos/Bollería: cruasanes, Cursos/Contabilidad: veinte horas, Cursos/Sin gluten: celíacos, Cursos/Chocolate: bombones, Cursos/Redes: Instagram, Cursos/Panettone: Milán}
    - query: Cronología del local de la segunda tienda
      evidence: {Local/Visita: 6 de octubre, Local/Contrato: 24 de noviembre, Local/Licencia: 2 de febrero, Local/Obra: 10 de abril, Local/Inauguración: 9 de mayo}
    - query: ¿Qué postres sé hacer?
      evidence: {Recetas/Roscón: azahar, Recetas/Magdalenas: copete, Recetas/Torrijas: canela, Recetas/Carrot cake: carrots}
    - query: Hazme una lista de mis seguros
      evidence: {Obrador/Seguro: Mapfre, Casa/Seguro: Línea Directa, Monte/Seguro: helicóptero}
    - query: ¿Qué problemas de salud he tenido?
      evidence: {Salud/Muñeca: férula, Salud/Piel: eccema, Salud/Análisis: glucosa, Diabetes: sitagliptina}
    - query: ¿Quiénes son mis conocidos?
      evidence: {Gente/Vecina: llaves, Gente/Ahijado: vinilos, Gente/Maestro: Jaca, Gente/Socia: tres mil, Gente/Contable: Se casa, Gente/Prima: Dublín, Gente/Repartidor: sacos}
    - query: Repasa cómo van mis finanzas
      evidence: {Dinero/Autónomos: cuota, Dinero/Ahorro: diez por ciento, Dinero/Préstamo: 9.000 euros, Dinero/Donativos: protectora}
  same title:
    - query: ¿Qué cubre el seguro de casa?
      evidence: {Casa/Seguro: cerrajero}
    - query: gastos mensuales del obrador
      evidence: {Obrador/Gastos: '6.800'}
  boilerplate:
    - query: what is known about my ahijado
      evidence: {Gente/Ahijado: Veterinaria}
    - query: ¿Qué regalo llevo en el viaje?
      evidence: {Viaje/Regalos: jamón al vacío}
  unrelated:
    - ¿Quién pintó el Guernica?
    - ¿Podrías explicarme por qué cayó el Imperio azteca y qué papel tuvieron las epidemias en la conquista?
    - reglas del balonmano
    - ¿Cuándo es mi examen de piloto?
    - ¿Qué comen los koalas?
    - ¿Cuál es la contraseña de Netflix?
    - derivada del logaritmo
    - vale, hasta luego
    - Necesito un poema corto para despedir a un compañero astrónomo que se marcha a trabajar a Chile
    - criptomonedas
    - barra de herramientas de Photoshop
    - ¿Dónde dejé la tabla de surf?
    - ¿Quién ganó el Mundial de 1986?
    - aprender coreano
    - la casa de los Borbones
    - ¿Cómo se forma un tsunami?
    - ¿Qué longitud tiene el Amazonas?
    - mi abono de la ópera
    - instalar Kubernetes
    - dioses griegos
Russian:
  inflection:
    - query: Чего боятся наши кошки?
      evidence: {Кошка: боится пылесоса}
    - query: Кто брал у меня деньги и ещё должен?
      evidence: {Люди/Однокурсник: сорок тысяч}
  compound:
    - query: Где у меня страховка?
      evidence: {Машина/Полис: Согласии}
    - query: куда я дел пилу
      evidence: {Дача/Инструмент: на чердаке}
  other language:
    - query: Сколько печь яблочный пирог?
      evidence: {Кухня/Apple pie: fifty minutes}
    - query: What is the user's blood type?
      evidence: {Здоровье/Кровь: Вторая группа}
  past:
    - query: Где я жил раньше?
      evidence: {Адрес: в Казани}
    - query: моё прошлое место работы
      evidence: {Работа: Грузопоток}
  as of:
    - query: На какой кружок ходит дочка?
      asOf: '2025-09-15'
      evidence: {Дочь/Кружок: гимнастикой}
    - query: что я принимаю от желудка
      asOf: '2026-01-10'
      evidence: {Желудок: омепразол}
  present:
    - query: как часто я дежурю
      evidence: {Billing/Дежурство: раз в десять дней}
      absent: через четыре
    - query: Где сейчас живёт пользователь?
      evidence: {Адрес: Иннополисе}
      absent: Чистопольской
  period:
    - query: Что было с протечкой?
      since: '2025-10-01'
      until: '2025-10-31'
      evidence: {Квартира/Протечка: поставил хомут}
    - query: что ремонтировали в машине
      since: '2026-05-01'
      until: '2026-07-31'
      evidence: {Машина/Ремонт: колодки}
  many answers:
    - query: Расскажи по порядку, как я получал права
      evidence: {Права/Автошкола: 2 июня, Права/Теория: 19 августа, Права/Провал: 23 сентября, Права/Пересдача: 28 октября, Права/Получение: 6 ноября}
    - query: какие рецепты у меня записаны?
      evidence: {Кухня/Плов: девзира, Кухня/Сырники: Творог, Кухня/Борщ: Свёклу, Кухня/Блины: На кефире, Кухня/Apple pie: sour apples, Кухня/Засолка: капусты}
    - query: Назови мои проблемы со здоровьем
      evidence: {Здоровье/Зрение: Минус четыре, Здоровье/Спина: поясницу, Желудок: рабепразол}
    - query: Что я умею готовить?
      evidence: {Кухня/Плов: девзира, Кухня/Сырники: Творог, Кухня/Борщ: Свёклу, Кухня/Блины: На кефире, Кухня/Apple pie: sour apples}
    - query: Составь список дел к отпуску
      evidence: {Отпуск/Hotel: Breakfast, Отпуск/Аптечка: Пластырь, Отпуск/Билеты: Ереван, Отпуск/Валюта: Менять}
    - query: Какие у нас правила в биллинге?
      evidence: {Billing/Деплой: ArgoCD, Billing/Ревью: одобрения, Billing/Округление: копейках, Billing/Логи: маскируем, Billing/Тесты: перед слиянием}
    - query: Расскажи всё про мою машину
      evidence: {Машина/Полис: Автостраховка, Машина/Шины: Летний, Машина/Ремонт: аккумулятор, Машина/Парковка: Место 117, Машина/Масло: 5W-30, Машина/Штрафы: за скорость}
  same title:
    - query: Где бэкап блога?
      evidence: {Blog/Бэкап: двух репозиториях}
    - query: расписание на дачу
      evidence: {Дача/Расписание: Электричка}
  boilerplate:
    - query: What is known about billing retries?
      evidence: {Billing/Retries: retried three times}
    - query: Какие лекарства взять в отпуск?
      evidence: {Отпуск/Аптечка: сорбент}
  unrelated:
    - Какая столица у Перу?
    - фотосинтез
    - Кто написал «Войну и мир»?
    - формула дискриминанта
    - Объясни, пожалуйста, почему распалась Византия и какую роль в этом сыграли крестовые походы
    - правила керлинга
    - Когда у меня суд?
    - работа силы трения
    - Чем питаются пингвины?
    - настроить скрипку
    - Какой код от сейфа?
    - теорема Ферма
    - спасибо, пока
    - курс биткоина
    - японские иероглифы
    - Что сказал нотариус про наследство?
    - связать шарф спицами
    - Какова глубина Байкала?
    - уход за татуировкой
    - скандинавские боги

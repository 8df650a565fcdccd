# A made-up person's notes, mostly in English, by the day of writing. Written by a model.
# benchmarks/cases.py describes the format.
2025-01-12:
  biography/Present: I work as a site engineer for a bridge contractor.
  preferences/Communication: Short answers, metric units, no exclamation marks.
  Home: I live in Leeds, in a rented flat above a bakery on Otley Road.
  Car: I drive a grey Skoda Fabia. The spare key is in the blue tin.
  Mobile plan: Giffgaff, £10 a month for 20 GB.
  Dentist: Dr Okafor at the Headingley practice. Check-ups every nine months.
  Asthma: Clenil 100, two puffs morning and night. The blue inhaler is only for attacks.
  Mum: Lives in Whitby, next to the lifeboat station. Hates being phoned before ten.
  Brother: Moved to Bristol for a job at the zoo. Drives a van that is always broken.
  Passport: Expires on 3 August 2029. There is a scan in the family folder.
  Bank: Current account with Nationwide. The joint one is only for bills.
  Coffee: Black, from the moka pot. None after lunch.
  Glasses: Left -2.25, right -1.75. The optician wants to see me every two years.
  Blood donation: O negative. They ring whenever stocks are low.
  Work/Standup: Daily at 08:15 in the site cabin, ten minutes at most.
  Work/Expenses: Receipts go in by the 5th. Mileage is 45p. Trips by train need a manager's approval.
  Work/Concrete cubes: Cubes are crushed at 7 and 28 days. Anything under 40 MPa goes to the designer.
  Work/Backup: Survey files are copied to SharePoint every Friday.
  Work/Contacts: Crane hire is on extension 214, the lab on 230.
  People/Next door: The retired couple at number 14 hold a key and feed the cat.
  People/Godson: Turns nine on 6 May. Mad about octopuses.
  People/Old tutor: Professor Lindqvist wrote my chartership reference.
2025-03-09:
  Travel/Lisbon: Four nights in Alfama in March 2025. Custard tarts every morning, and far too many hills.
  Travel/Packing list: 'For any trip: adaptor, inhaler, earplugs, a paper copy of the booking.'
  Travel/Insurance: The annual policy covers trips of up to 31 days, but no winter sports.
  Travel/Wish list: 'Never been, and would love to go: Japan, Patagonia, the Faroes.'
  Travel/Railcard: A third off after 09:30. Renews in March.
  Allotment/Plot: Number 27, by the north gate. The rent of £48 is due each January.
  Allotment/Potatoes: Charlotte did best. Chit in February, earth up twice.
  Allotment/Shed: Mice chewed through the seed packets, so everything is in jars now.
  Allotment/Greenhouse: Two panes cracked in the gale. They are 610 mm square.
  Allotment/Contacts: The site secretary is on plot 3 on Sunday mornings.
  Allotment/Watering: The taps are off from November to March. No hosepipes.
  Allotment/Slugs: Wool pellets did nothing. Going out with a torch works.
  Allotment/Budget: No more than £150 a year, seeds and manure included.
  Reading/Middlemarch: Finished in March 2025. Slow for 200 pages, then wonderful.
  Reading/Library: Twelve books at a time, three weeks each. No fines any more.
  Reading/To read: 'Not started yet: Wolf Hall, Dune, The Overstory.'
  Cat: A tabby, born 2019. She eats Royal Canin dry food.
  Choir: Rehearsals are on Tuesdays at St Chad's. I sing alto.
2025-06-15:
  Travel/Skye: A week's camping at Glenbrittle in June 2025. Midges unbearable, Fairy Pools worth it.
  Reading/Piranesi: Read it in two evenings. The best thing this year.
  Photos/Backup: Raw files go to the Synology nightly and to Backblaze once a month.
  Photos/Lenses: The 35 mm stays on the camera. The zoom has fungus and is not worth mending.
  Photos/Printing: Lustre paper, sRGB, 300 dpi. The lab crops unless told not to.
  Photos/Budget: £400 a year, second-hand only.
  Photos/Club: First Monday of the month. The competition theme is water.
  Cooking/Dal: Red lentils, turmeric, and cumin fried in ghee at the very end.
  Cooking/Sourdough: 500 g flour, 350 g water, 100 g starter. Overnight in the fridge.
  Cooking/Knives: Sharpened at the market stall, £4 a blade.
  Cooking/Freezer: Soup keeps three months. Label everything.
  Cooking/Tortilla de patatas: Seis huevos, cuatro patatas y una cebolla. Pochar veinte minutos y cuajar a fuego medio.
  Cooking/Flapjacks: Oats, butter, golden syrup. Cut while warm.
  Health/Knee: The physiotherapist gave me wall sits and step-downs, three sets a day.
  Health/Sleep: Better with the window open and the phone in the kitchen.
  Health/Hay fever: Fexofenadine from May to July.
  Health/Jabs: Tetanus booster in 2021. Flu every autumn.
  Money/Pension: I pay in 5% and the firm adds 7%.
  Money/Savings: Six months of costs stay in the cash ISA.
  Money/Student loan: Plan 2. Not worth paying off early.
2025-09-20:
  Home: {find: 'I live in Leeds, in a rented flat above a bakery on Otley Road.', body: 'I live in Hebden Bridge, in a terraced house that I own.'}
  House/Survey: 'July 2025: the surveyor found damp in the cellar of the house, and we got £4,000 off.'
  House/Offer: Offer on the house accepted on 2 June 2025, at £212,000.
  House/Mortgage: The lender approved the loan on 8 August 2025. Fixed at 4.3% for five years.
  House/Completion: Got the keys on 19 September 2025. The purchase is done.
  House/Viewing: First saw the house on 17 May 2025, in pouring rain.
  House/Dishwasher: A Bosch. E24 means that the drain filter is blocked.
  House/Stopcock: Behind the cellar door, at knee height.
  House/Bins: Recycling every Thursday, the black bin every other week.
  House/Contacts: The plumber answers texts only. The roofer is booked months ahead.
  House/Broadband: Zen, 300 Mbit. The router is under the stairs.
  House/Paint: The hall is Setting Plaster, the kitchen plain white.
  House/Flood plan: When the siren goes, fit the door barrier and move the car uphill.
  Travel/Ghent: Took the Eurostar for a long weekend in September 2025. Saw the altarpiece.
  Reading/Stoner: Finished on the train home. Quiet and very sad.
  Mobile plan: {find: 'Giffgaff, £10 a month for 20 GB.', body: 'Smarty, £8 a month for 40 GB.'}
2026-01-18:
  Car: {find: I drive a grey Skoda Fabia., body: I drive a red Kia Niro.}
  House/Boiler: The engineer replaced the diverter valve for £180.
  Health/Shoulder: Slipped on ice. The X-ray showed no fracture.
  Work/Viaduct: The bearings arrived with the wrong bolt holes.
  Travel/Tromsø: Three nights in January 2026, and saw the northern lights on the last.
  Reading/The Salt Path: Gave up after three chapters.
  Money/Council tax: Band B, ten payments from April.
  Work/Training: First aid is valid until 2028. Confined spaces is still to do.
  Work/Boots: Size 6, steel midsole. The firm pays for a pair a year.
  Spanish class: Thursday evenings at the town hall. The subjunctive is beating me.
  Swimming: I swam a mile without stopping for the first time, in 41 minutes.
  Gym: Cancelled. The pool is nearer, and half the price.
  Bike: A Ribble gravel bike with 40 mm tyres. The frame number is on the insurance form.
2026-04-11:
  Asthma: {find: 'Clenil 100, two puffs morning and night.', body: 'Fostair 200, one puff twice a day.'}
  Work/Standup: {find: Daily at 08:15 in the site cabin, body: Mondays and Thursdays at 09:00 on Teams}
  House/Boiler: Pressure kept dropping, so the expansion vessel was recharged.
  Work/Viaduct: The deck pour was put off by high wind.
  Health/Shoulder: A steroid injection took most of the pain away.
  Travel/Seville: Easter week 2026 with the Spanish class. Processions until three in the morning.
  Travel/Piso en Sevilla: La fianza fue de 200 euros y la dueña la devolvió a los diez días.
  Work/Lieferant: Die Gewährleistung für die Brückenlager beträgt fünf Jahre ab Abnahme.
  Reading/Small Things Like These: Read in one sitting, and lent to Mum.
  Allotment/Beans: Runner beans go out after the last frost, on eight-foot canes.
  Allotment/Compost: Turn it monthly. No bindweed, no cooked food.
  People/Colleague: The graduate engineer taught me QGIS over a few lunchtimes.
  People/Best friend: Vegan, and allergic to sesame. Birthday on 12 October.
  Money/Charity: £15 a month to mountain rescue.
2026-08-23:
  Choir: {find: Rehearsals are on Tuesdays at St Chad's., body: Rehearsals are on Wednesdays at the Hope Baptist chapel.}
  Cat: {find: She eats Royal Canin dry food., body: "She eats Hill's kidney diet, wet only."}
  Dentist: {find: Dr Okafor at the Headingley practice., body: Dr Marsh at Valley Dental.}
  Travel/Pembrokeshire: Walked the coast path from St Davids for six days in August 2026.
  Travel/Rome: Booked for October, then cancelled because of the viaduct. Refunded in full.
  Reading/Orbital: Finished in the tent. Beautiful, though nothing happens.
  Smartwatch: A Garmin. It only charges with the clip cable in the hall drawer.
  Raincoat: Reproof with Nikwax each autumn, and tumble dry on low.
  House/Gutters: Cleared in August. The back one still overflows.
  Photos/Tripod: One leg slips. It needs a 4 mm hex key.
  Money/Energy: Octopus, £118 a month by direct debit.
  Cooking/Chutney: Green tomatoes, apples and malt vinegar. Wait a month before opening.
2026-11-14:
  House/Boiler: Annual service passed, with a new carbon monoxide alarm.
  Work/Viaduct: Opened to traffic, two weeks late.
  Health/Shoulder: Discharged, with the full range of movement back.
  House/Loft: Insulated to 270 mm. The hatch still lets in a draught.
  Christmas: At Mum's this year. I bring the pudding.

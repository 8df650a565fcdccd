# A made-up person's notes, mostly in German, by the day of writing. Written by a model.
# benchmarks/cases.py describes the format.
2025-01-20:
  biography/Present: Ich arbeite freiberuflich als Übersetzerin für Medizintechnik.
  preferences/Communication: Bitte duzen und ohne lange Einleitung antworten.
  Wohnort: Ich wohne in Hamburg, im dritten Stock eines Altbaus in Eimsbüttel.
  Krankenkasse: Versichert bei der Barmer, freiwillig gesetzlich.
  Strom: Anbieter ist Vattenfall, Abschlag 74 Euro.
  Hausarzt: Dr. Petersen am Markt. Rezepte gibt es auch telefonisch.
  Schilddrüse: Morgens 50 Mikrogramm L-Thyroxin, nüchtern.
  Schwester: Wohnt in Freiburg und hat zwei Hunde. Geburtstag am 9. Juli.
  Vater: Früher Lotse auf der Elbe. Hört schlecht, also lieber schreiben als anrufen.
  Personalausweis: Gültig bis Februar 2031.
  Tee: Ostfriesenmischung, drei Minuten, mit Kluntje.
  Yoga: Montags um 19 Uhr im Studio am Park.
  Büro/Stundensatz: Ich berechne 65 Euro pro Stunde, netto.
  Büro/Steuer: Meine Steuerberaterin ist Frau Albers. Belege will sie bis zum Zehnten.
  Büro/Rechnungen: Zahlungsziel 14 Tage. Die erste Mahnung geht nach drei Wochen raus.
  Büro/Sicherung: Die Projektordner landen jeden Abend verschlüsselt bei Hetzner.
  Büro/Software: Ich übersetze mit Trados. Die Lizenz gilt für zwei Rechner.
  Büro/Termine: Umsatzsteuer vierteljährlich voranmelden, mit Dauerfristverlängerung.
  Büro/Drucker: Der Brother zieht schief ein, wenn das Fach ganz voll ist.
  Büro/Glossar: Immer Gebrauchsanweisung schreiben, nie Bedienungsanleitung.
  Policen/Beruf: Die Berufshaftpflicht läuft bei der Hiscox und deckt 300.000 Euro.
  Policen/Hausrat: Bei der HUK, Fahrräder bis 1.500 Euro eingeschlossen.
  Policen/Zähne: Die Zusatzversicherung zahlt 80 Prozent für Kronen.
  Policen/Rechtsschutz: Gekündigt, weil nie gebraucht.
  Leute/Nachbarin: Sie gießt im Urlaub die Blumen und hat den Zweitschlüssel.
  Leute/Patenkind: Sammelt Fossilien und wird im März elf.
  Leute/Lektor: Liest meine Texte gegen, am liebsten auf Papier.
2025-04-06:
  Kunden/Medira: 'Seit April 2025 Auftraggeber: Handbücher für Beatmungsgeräte.'
  Kunden/Orthoplan: Schickt monatlich Beipackzettel für Implantate und zahlt pünktlich.
  Kunden/Akquise: Neue Kunden kommen fast nur über Empfehlungen. Anzeigen lohnen nicht.
  Kunden/Rahmenvertrag: 'Vorlage für alle Kunden: Haftung begrenzt, Eilzuschlag 30 Prozent.'
  Garten/Obst: Die beiden Apfelbäume werden im Februar geschnitten.
  Garten/Hochbeet: Unten Äste, dann Laub, oben Kompost.
  Garten/Tomaten: Erst nach den Eisheiligen raus und vor Regen schützen.
  Garten/Termine: Gemeinschaftsarbeit ist am ersten Samstag im Monat.
  Garten/Kosten: Pacht und Wasser machen zusammen 310 Euro im Jahr.
  Garten/Rasen: Nicht kürzer als fünf Zentimeter mähen.
  Garten/Maulwurf: Steht unter Schutz. Die Erde taugt gut für Töpfe.
  Garten/Laube: Das Dach ist undicht, hinten links über dem Regal.
  Küche/Grünkohl: Erst nach dem Frost, mit Hafergrütze und Senf.
  Küche/Brot: Roggen und Dinkel halb und halb, 60 Minuten bei fallender Hitze.
  Küche/Rote Grütze: Johannisbeeren, Kirschen, wenig Stärke.
  Küche/Pfannen: Die gusseiserne nie mit Spülmittel reinigen.
  Küche/Banana bread: Three ripe bananas, two eggs and brown sugar. Bake for 55 minutes at 175 degrees.
  Konzerte/Elbphilharmonie: Im März 2025 Mahlers Zweite gehört, Block K.
  Konzerte/Karten: Für Konzerte nie beim Zweitmarkt kaufen. Restkarten gibt es 90 Minuten vorher.
2025-07-13:
  Kunden/Dentalux: 'Einmaliger Auftrag im Juni 2025: ein Katalog für Bohrer.'
  Konzerte/Stadtpark: Element of Crime im Juli 2025, im Dauerregen.
  Segeln/Anmeldung: Am 3. Mai 2025 für den Segelschein eingeschrieben.
  Segeln/Erste Stunde: Am 24. Mai 2025 zum ersten Mal auf der Alster, gleich gekentert.
  Segeln/Theorie: Die schriftliche Prüfung am 5. Juli 2025 bestanden.
  Segeln/Knoten: Palstek, Webleinstek und Achtknoten sitzen.
  Segeln/Kosten: Der Verein nimmt 420 Euro im Jahr, Bootsnutzung inklusive.
  Segeln/Kleidung: Ölzeug in Größe 38, Handschuhe ohne Finger.
  Segeln/Termine: Ansegeln ist Ende April, Absegeln Mitte Oktober.
  Fotos/Sicherung: Alle Bilder liegen doppelt auf zwei USB-Platten, eine davon bei meiner Schwester.
  Fotos/Album: Jedes Jahr ein gedrucktes Buch für Vater.
  Fotos/Dias: Noch vier Kästen zu scannen.
  Gesundheit/Rücken: Stündlich aufstehen. Der Stehtisch hilft mehr als die Massage.
  Gesundheit/Migräne: Auslöser sind Rotwein und zu wenig Schlaf.
  Gesundheit/Impfungen: FSME ist 2027 aufzufrischen.
  Gesundheit/Augen: Bildschirmbrille mit plus 1,25 Dioptrien.
  Geld/Depot: Monatlich 300 Euro in einen Welt-ETF.
  Geld/Rücklage: Ein Drittel jeder Einnahme geht aufs Tagesgeld fürs Finanzamt.
  Geld/Spenden: Jährlich 120 Euro an die Seenotretter.
2025-10-12:
  Wohnort: {find: 'Ich wohne in Hamburg, im dritten Stock eines Altbaus in Eimsbüttel.', body: 'Ich wohne in Lüneburg, in einem Reihenhaus am Kalkberg.'}
  Strom: {find: 'Anbieter ist Vattenfall, Abschlag 74 Euro.', body: 'Anbieter ist Naturstrom, Abschlag 91 Euro.'}
  Segeln/Durchgefallen: Die praktische Prüfung am 16. August 2025 beim Anlegen verpatzt.
  Segeln/Bestanden: 'Zweiter Versuch am 27. September 2025: Ich habe den Segelschein.'
  Haus/Heizung: Der Monteur hat die Umwälzpumpe getauscht.
  Haus/Müll: Papier dienstags, Bio alle zwei Wochen.
  Haus/Miete: Kalt 1.150 Euro. Die Kaution liegt auf einem Sparbuch.
  Haus/Keller: Der Luftentfeuchter läuft ab 65 Prozent.
  Haus/Internet: Glasfaser, der Router steht im Flur.
  Haus/Küchengeräte: Die Geschirrspülmaschine hat Garantie bis Oktober 2027.
  Haus/Rauchmelder: Fünf Stück, die Batterien halten zehn Jahre.
  Haus/Schornstein: Der Feger meldet sich per Karte an.
  Kunden/Cardiomed: Seit Oktober 2025 übersetze ich ihre Studien zu Herzschrittmachern.
  Konzerte/Johanniskirche: Orgelabend mit Bach im Oktober 2025, eiskalt.
  Gesundheit/Zahn: Die Füllung unten links ist herausgebrochen.
  Auto: Ein alter Golf. Die Winterreifen lagern beim Händler in Bardowick.
2026-02-08:
  Büro/Stundensatz: {find: 65 Euro pro Stunde, body: 78 Euro pro Stunde}
  Krankenkasse: {find: Versichert bei der Barmer, body: Versichert bei der Techniker}
  Hausarzt: {find: Dr. Petersen am Markt., body: Dr. Yilmaz in der Bäckerstraße.}
  Haus/Heizung: Das Thermostat im Bad klemmte und wurde ersetzt.
  Gesundheit/Zahn: Wurzelbehandlung in zwei Sitzungen.
  Büro/Website: Das Impressum ist überarbeitet und die Preisliste entfernt.
  Kunden/Visiotec: 'Neu seit Februar 2026: Oberflächentexte für Augenlaser.'
  Kunden/Northbridge: The London agency pays after sixty days and wants every invoice in pounds.
  Konzerte/Laeiszhalle: Igor Levit mit Schubert im Januar 2026.
  Büro/Tagung: The hotel for the translators' conference is booked, and can be cancelled free of charge until 1 May.
  Leute/Studienfreund: Hat mir 500 Euro geliehen, als der Laptop kaputtging.
  Leute/Vermieter: Nur per Brief erreichbar, aber kulant.
  Bahn: BahnCard 50, verlängert sich im Februar von selbst.
  Bibliothek: Der Ausweis kostet 24 Euro und gilt auch für die Onleihe.
  Fahrrad: Im Januar am Bahnhof gestohlen. Anzeige ist erstattet.
2026-06-21:
  Schilddrüse: {find: 50 Mikrogramm, body: 75 Mikrogramm}
  Yoga: {find: Montags um 19 Uhr im Studio am Park., body: Donnerstags um 18 Uhr in der Volkshochschule.}
  Büro/Software: {find: Ich übersetze mit Trados., body: Ich übersetze mit memoQ.}
  Büro/Website: Umzug zu einem neuen Hoster, dabei zwei Tage offline.
  Gesundheit/Zahn: Die Keramikkrone ist eingesetzt.
  Konzerte/Hurricane: Drei Tage Festival im Juni 2026, nie wieder im Zelt.
  Konzerte/Verpasst: Für Nick Cave hatte ich Karten, lag aber mit Grippe im Bett.
  Garten/Regentonne: Vor dem Winter leeren, sonst platzt sie.
  Garten/Igel: Schläft unter dem Reisighaufen. Keine Milch hinstellen.
  Küche/Spargel: Vom Hof an der Landstraße, zwölf Minuten im Dampf.
  Geld/Rente: Laut Auskunft bisher 640 Euro im Monat.
  Friseur: Alle acht Wochen, nur Barzahlung.
  Schuhe: Größe 39, in Wanderstiefeln 40.
  Lesekreis: Jeden letzten Freitag, reihum zu Hause.
2026-11-08:
  Haus/Heizung: Jahreswartung ohne Befund.
  Büro/Website: Die englische Fassung ist online.
  Haus/Fenster: Im Schlafzimmer zieht es, Dichtungsband ist bestellt.
  Weihnachten: Dieses Jahr in Freiburg. Ich bringe den Stollen mit.
  Policen/Ausland: Der Reiseschutz gilt 56 Tage am Stück.
  Fotos/Kamera: Der zweite Akku hält kaum noch.
  Gesundheit/Blutwerte: Eisen ist knapp, sonst alles in Ordnung.

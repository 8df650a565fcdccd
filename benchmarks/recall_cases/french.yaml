# A made-up person's notes, mostly in French, by the day of writing. Written by a model.
# benchmarks/cases.py describes the format.
2025-01-15:
  biography/Present: Je suis infirmier de bloc, père de deux enfants.
  preferences/Communication: Me tutoyer, et donner la conclusion en premier.
  Employeur: Je travaille à la clinique du Parc, en orthopédie.
  Logement: Nous habitons à Villeurbanne, un T3 au cinquième sans ascenseur.
  Banque: Le compte courant est à la Société Générale.
  Mutuelle: Chez Harmonie, 96 euros par mois pour la famille.
  Trajet: Je vais au travail en métro, ligne A.
  Tension: Je prends 5 mg d'amlodipine au coucher.
  Maman: Vit seule à Clermont. L'appeler le dimanche avant le déjeuner.
  Frère: Élève des chevaux dans le Cantal et ne répond jamais au téléphone.
  Passeport: Expire en juin 2028. Celui de ma fille un an plus tôt.
  Café: Serré, sans sucre, jamais après quinze heures.
  Enfants/Garde: La nounou récupère le petit à 16 h 30.
  Enfants/Cantine: À réserver avant le jeudi pour la semaine suivante.
  Enfants/Allergie: Ma fille réagit aux arachides. Le stylo d'adrénaline est dans son cartable.
  Enfants/Pédiatre: Le docteur Roche, cours Émile-Zola.
  Enfants/Pointures: Du 34 pour la grande, du 27 pour le petit.
  Enfants/Écrans: Une demi-heure le mercredi et le week-end.
  Enfants/Budget: 'Activités et vêtements : 180 euros par mois.'
  Enfants/Doudou: Un lapin gris. Le double est caché en haut de l'armoire.
  Enfants/Horaires: L'école ouvre à 8 h 20 et ferme le portail à 8 h 30.
  Bloc/Horaires: Prise de poste à 7 h, relève à 19 h.
  Bloc/Astreintes: Un week-end sur cinq, à moins de trente minutes de la salle.
  Bloc/Matériel: Compter les compresses à deux, avant et après la fermeture.
  Bloc/Vestiaire: Casier 42. Les sabots restent sur place.
  Bloc/Congés: Les vœux pour l'été se déposent avant le 15 février.
  Proches/Voisin: Il a le double de nos clés et nous prête sa perceuse.
  Proches/Marraine: Ancienne libraire, elle offre un album à chaque anniversaire.
  Proches/Belle-mère: Ne mange ni porc ni fruits de mer.
2025-05-18:
  Courses/Paris: Semi-marathon couru en mars 2025, en 1 h 52.
  Courses/Annecy: 'Mon premier marathon, en avril 2025 : 4 h 11, crampes au trentième.'
  Courses/Chaussures: À changer tous les 700 km. Du 43, foulée neutre.
  Courses/Entraînement: Fractionné le mardi, sortie longue le dimanche. Rien la veille d'une course.
  Courses/Matériel: Frontale, flasques souples et couverture de survie.
  Courses/Budget: Pas plus de 350 euros de dossards par an.
  Courses/Ravitaillement: Une pâte de fruits toutes les quarante minutes.
  Courses/Envies: "Un jour peut-être : l'UTMB, Berlin, la Diagonale des fous."
  Cuisine/Gratin: Pommes de terre, crème, ail, pas de fromage. Une heure et quart à 160 degrés.
  Cuisine/Crêpes: 250 g de farine, quatre œufs, un demi-litre de lait.
  Cuisine/Conserves: Les bocaux se stérilisent vingt minutes à l'eau bouillante.
  Cuisine/Marché: Le fromager du samedi fait crédit.
  Cuisine/Vinaigrette: Trois cuillères d'huile pour une de vinaigre, et de la moutarde.
  Cuisine/Pumpkin soup: Roast the pumpkin first, then blend it with coconut milk and ginger.
  Cuisine/Vin: Il reste six bouteilles de saint-joseph, à boire avant 2028.
  Argent/Impôts: Prélèvement à 6,2 %. Déclarer les frais de garde en case 7GA.
  Argent/Livret: Trois mois de salaire sur le livret A.
  Argent/Retraite: Il manque deux trimestres sur le relevé de carrière.
  Argent/Dons: Dix euros par mois aux Restos du cœur.
  Santé/Dos: Ma kinésithérapeute conseille du gainage tous les matins.
  Santé/Sommeil: 'Après une nuit de garde : masque, bouchons et volets fermés.'
  Santé/Vue: Lentilles journalières, moins 3 aux deux yeux.
  Santé/Vaccins: Rappel de coqueluche fait en 2023.
2025-10-05:
  Logement: {find: 'Nous habitons à Villeurbanne, un T3 au cinquième sans ascenseur.', body: 'Nous habitons à Trévoux, une maison avec jardin près de la Saône.'}
  Trajet: {find: 'en métro, ligne A.', body: en covoiturage avec une collègue.}
  Enfants/Pédiatre: {find: 'Le docteur Roche, cours Émile-Zola.', body: 'La docteure Benali, à la maison de santé.'}
  Courses/Lyon: Dix kilomètres en octobre 2025, record en 47 minutes.
  Travaux/Devis: Signé le devis de la salle de bains le 8 septembre 2025.
  Travaux/Démolition: L'ancienne baignoire est partie le 29 septembre 2025.
  Travaux/Budget: Plafond de 14 000 euros, imprévus compris.
  Travaux/Matériel: Le niveau laser et la carrelette se louent chez Kiloutou.
  Travaux/Salon: Nous avons peint le mur du fond en vert sauge.
  Maison/Toiture: Le couvreur a remplacé douze tuiles.
  Maison/Électroménager: Four et frigo sont garantis cinq ans chez Darty.
  Maison/Poubelles: La jaune le mardi, la grise le vendredi.
  Maison/Compteur: Au fond du garage, derrière les cartons.
  Maison/Poêle: Ramonage deux fois par an. Les granulés se commandent en juin.
  Maison/Assurance: À la MAIF, franchise de 150 euros.
  Maison/Portail: La télécommande prend une pile CR2032.
  Maison/Internet: La fibre arrive dans le placard de l'entrée.
  Voiture: Un Berlingo de 2018. Le voyant moteur s'est allumé, c'était une sonde.
2026-01-25:
  Employeur: {find: 'Je travaille à la clinique du Parc, en orthopédie.', body: "Je travaille à l'hôpital de Villefranche, en chirurgie viscérale."}
  Banque: {find: à la Société Générale, body: au Crédit Mutuel}
  Travaux/Plomberie: Tuyaux de la douche refaits le 20 octobre 2025.
  Travaux/Carrelage: Faïence de la salle de bains posée le 17 novembre 2025.
  Travaux/Réception: Chantier terminé le 12 janvier 2026, avec une réserve sur le joint.
  Courses/SaintéLyon: Terminée de nuit dans la boue en décembre 2025, en onze heures.
  Santé/Cheville: Entorse sur le verglas, attelle pendant trois semaines.
  Voiture: Batterie à plat, changée pour 140 euros.
  Bloc/Formation: Le diplôme de cybersécurité ne me concerne pas, seul le module d'hygiène est obligatoire.
  Bloc/Robot: The surgical robot must be draped before the patient comes in, and its arms calibrated every morning.
  Enfants/Piscine: Bonnet obligatoire, le lundi avec la classe.
  Enfants/Solfège: Le mercredi à 14 h au conservatoire.
  Proches/Cousine: Sage-femme à Nantes, elle attend des jumeaux.
  Proches/Témoin: Mon meilleur ami me doit encore 200 euros.
  Guitare: Cordes en nylon, tirant normal. Je bloque sur les barrés.
  Médiathèque: Quinze documents pour quatre semaines.
2026-05-10:
  Mutuelle: {find: 'Chez Harmonie, 96 euros', body: 'Chez la MNH, 112 euros'}
  Tension: {find: 5 mg d'amlodipine au coucher, body: 10 mg de ramipril au réveil}
  Enfants/Garde: {find: La nounou récupère le petit à 16 h 30., body: Le petit reste au périscolaire jusqu'à 18 h.}
  Maison/Toiture: Infiltration autour de la cheminée, solin refait.
  Santé/Cheville: Dix séances de rééducation sur plateau instable.
  Courses/Marseille: 'Les calanques en avril 2026 : 28 km de trail sous le mistral.'
  Courses/Forfait: Inscrit à Nice, mais pas parti à cause de la cheville.
  Potager/Courgettes: Deux pieds suffisent largement.
  Potager/Arrosage: Le goutte-à-goutte démarre à six heures.
  Potager/Pucerons: Savon noir dilué, le soir.
  Potager/Cerisier: Poser le filet avant que les merles se servent.
  Potager/Poules: Trois rousses. Fermer la trappe à cause du renard.
  Potager/Outils: La motobineuse marche au sans-plomb 98.
  Vacances/Gîte: The cottage in Cornwall does not provide sheets or towels, and dogs are not allowed.
  Vacances/Ferry: Départ de Roscoff à 23 h, cabine pour quatre.
  Vacances/Valise: Ne pas oublier les cirés et l'adaptateur.
  Vacances/Chèques: Les chèques-vacances expirent fin 2027.
2026-08-30:
  Bloc/Astreintes: {find: Un week-end sur cinq, body: Un week-end sur trois}
  Courses/Vercors: Kilomètre vertical bouclé en août 2026, en 58 minutes.
  Enfants/Rentrée: Il faut une ardoise, un compas et des chaussons.
  Enfants/Dents: L'orthodontiste veut revoir la grande dans un an.
  Maison/Guêpes: Nid détruit sous l'avant-toit, 90 euros.
  Argent/Crédit: Mensualité de 1 040 euros jusqu'en 2047.
  Coiffeur: Sans rendez-vous le jeudi matin.
  Téléphone: Écran fêlé, mais il tiendra encore un an.
2026-11-15:
  Maison/Toiture: Démoussage complet avant l'hiver.
  Santé/Cheville: Plus aucune douleur, même en descente.
  Voiture: Contrôle technique passé sans contre-visite.
  Noël: Chez mon frère cette année. J'apporte les huîtres.
  Cuisine/Confiture: Coings et vanille, 700 g de sucre par kilo.
  Potager/Ail: Planté en novembre, pointe en haut.

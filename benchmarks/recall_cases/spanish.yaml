# A made-up person's notes, mostly in Spanish, by the day of writing. Written by a model.
# benchmarks/cases.py describes the format.
2025-01-26:
  biography/Present: Soy dueña de una panadería con dos empleados.
  preferences/Communication: Háblame de tú y con ejemplos, sin tecnicismos.
  Domicilio: Vivo en Zaragoza, en un piso alquilado del barrio de Delicias.
  Furgoneta: Reparto con una Kangoo blanca de gasóleo.
  Móvil: Tengo la línea con Movistar, 32 euros al mes.
  Diabetes: Tomo metformina de 850 con la cena.
  Madre: Vive en Teruel. Le cuesta subir escaleras y no quiere bastón.
  Hermano: Es bombero en Huesca. Cumple años el 2 de marzo.
  DNI: Caduca en octubre de 2030.
  Baile: Voy a tango los martes a las ocho.
  Perro: Un galgo adoptado. Le dan pánico los petardos.
  Obrador/Harina: Se la compro a Harinas Polo, en sacos de 25 kilos.
  Obrador/Precio de la barra: La barra cuesta 1,10 euros.
  Obrador/Apertura: Abrimos a las siete de la mañana.
  Obrador/Masa madre: Se refresca a las seis de la tarde, a partes iguales.
  Obrador/Limpieza: La amasadora se desmonta los sábados. Nada de lejía en la madera.
  Obrador/Seguro: Con Mapfre. Cubre incendio y pérdida de género.
  Obrador/Gastos: Luz, alquiler y nóminas suman 6.800 euros al mes.
  Obrador/Alérgenos: Las nueces se guardan aparte, en el cubo rojo.
  Obrador/Sobras: Lo que no se vende va al comedor social.
  Obrador/Datáfono: Si se cuelga, mantener pulsada la tecla amarilla.
  Obrador/Gestoría: El IVA lo presenta la señora Lahoz. Quiere las facturas el día 5.
  Obrador/Turnos: El oficial entra a las tres y la dependienta a las siete.
  Gente/Vecina: Tiene copia de mis llaves y saca al perro si me retraso.
  Gente/Ahijado: Estudia Veterinaria y colecciona vinilos.
  Gente/Maestro: El panadero que me enseñó el oficio se jubiló en Jaca.
  Gente/Socia: Me devolvió los tres mil euros al dejar el negocio.
2025-05-11:
  Cursos/Bollería: Hice el de cruasanes y hojaldre en Barcelona, en febrero de 2025.
  Cursos/Contabilidad: Terminado en abril de 2025, veinte horas en la Cámara de Comercio.
  Cursos/Ayudas: La fundación paga hasta la mitad de cada curso si se pide antes.
  Cursos/Pendientes: Me gustaría hacer algún día heladería y cata de aceite.
  Recetas/Roscón: Agua de azahar, ralladura de naranja y dos levados largos.
  Recetas/Magdalenas: Con aceite de oliva. La masa reposa en frío para que salga copete.
  Recetas/Torrijas: Pan de la víspera, leche con canela y aceite bien caliente.
  Recetas/Empanada: Bonito, pimiento y mucha cebolla.
  Recetas/Borrajas: Con patata, ocho minutos y un chorro de aceite.
  Recetas/Carrot cake: Grate four carrots, use sunflower oil, and top with cream cheese when cold.
  Recetas/Migas: Humedecer el pan la noche anterior. Se sirven con uva.
  Salud/Muñeca: El fisioterapeuta me mandó una férula para dormir.
  Salud/Sueño: Me acuesto a las nueve y echo una siesta de media hora.
  Salud/Vista: Gafas de cerca, dos dioptrías.
  Salud/Piel: La harina me da eccema. Guantes de nitrilo y crema de urea.
  Salud/Vacunas: La de la gripe, cada octubre.
  Dinero/Autónomos: La cuota es de 320 euros y se carga a fin de mes.
  Dinero/Ahorro: Aparto el diez por ciento de la caja cada viernes.
  Dinero/Lotería: Siempre el mismo número, a medias con mi hermano.
  Dinero/Préstamo: Quedan 9.000 euros, hasta 2028.
  Monte/Botas: Del 39, con plantilla. Engrasar después de la nieve.
  Monte/Refugios: Con la licencia federativa cuestan la mitad.
  Monte/Seguro: La tarjeta de la federación incluye el rescate en helicóptero.
  Monte/Moncayo: Cumbre en mayo de 2025, con un cierzo terrible.
  Monte/Mochila: Frontal, silbato, manta térmica y pastillas de glucosa.
2025-10-19:
  Domicilio: {find: 'Vivo en Zaragoza, en un piso alquilado del barrio de Delicias.', body: 'Vivo en Utebo, en una casa con patio.'}
  Móvil: {find: 'con Movistar, 32 euros', body: 'con Digi, 13 euros'}
  Cursos/Sin gluten: Asistí en septiembre de 2025 al taller de panes para celíacos.
  Monte/Aneto: Coronado en julio de 2025, con crampones y guía.
  Obrador/Horno: Se quemó una resistencia y la cambiaron en el día.
  Casa/Lavavajillas: Hay que echarle sal cada mes, porque el agua es muy dura.
  Casa/Jardín: El cortacésped está en el trastero y arranca al tercer tirón.
  Casa/Seguro: Con Línea Directa. Incluye cerrajero y cristales.
  Casa/Gastos: 'Hipoteca, comunidad y suministros: 890 euros al mes.'
  Casa/Limpieza: Viene una chica los jueves, tres horas.
  Casa/Lámparas: Las luces del pasillo llevan bombillas E14 cálidas.
  Casa/Caldera: La presión debe estar entre 1 y 1,5.
  Casa/Basura: El contenedor marrón se abre con tarjeta.
  Casa/Estanque: Los peces comen una vez al día, y nada en invierno.
  Casa/Limonero: Taparlo cuando hiele.
  Local/Visita: El 6 de octubre de 2025 vi por primera vez el bajo para la segunda tienda.
  Local/Barrio: Mucho paso por la mañana, y un colegio enfrente.
2026-02-15:
  Obrador/Harina: {find: a Harinas Polo, body: a El Molino de Cerecinos}
  Obrador/Precio de la barra: {find: '1,10 euros', body: '1,35 euros'}
  Furgoneta: {find: una Kangoo blanca de gasóleo, body: una Berlingo eléctrica azul}
  Local/Contrato: Firmé el alquiler el 24 de noviembre de 2025.
  Local/Licencia: El ayuntamiento dio el permiso para la tienda el 2 de febrero de 2026.
  Local/Rótulo: Letras de madera, sin neón.
  Local/Gastos: La renta es de 750 euros, más 60 de comunidad.
  Cursos/Chocolate: En enero de 2026 aprendí a templar y a hacer bombones.
  Perro: Operado de un bulto en la pata, que resultó benigno.
  Salud/Análisis: La glucosa salió en 142 y el colesterol algo alto.
  Obrador/Amasadora: The mixer's warranty is void if it is loaded with more than forty kilos of dough.
  Gente/Contable: Se casa en septiembre y quiere que haga yo la tarta.
  Gente/Prima: Vive en Dublín y viene cada agosto.
  Biblioteca: Tres libros, veintiún días.
  Peluquería: Tinte cada seis semanas, el tono 5.3.
2026-06-14:
  Diabetes: {find: metformina de 850 con la cena, body: sitagliptina de 100 con el desayuno}
  Baile: {find: a tango los martes a las ocho, body: a swing los domingos a las seis}
  Obrador/Horno: Fallaba el vapor por la cal y hubo que descalcificar.
  Local/Obra: Los albañiles acabaron el 10 de abril de 2026.
  Local/Inauguración: Abrimos la segunda tienda el 9 de mayo de 2026, con chocolate para todos.
  Cursos/Redes: Acabé en mayo de 2026 uno de Instagram para comercios.
  Monte/Turbón: Subido en junio de 2026. Vimos quebrantahuesos.
  Monte/Posets: Nos dimos la vuelta por la tormenta, lejos de la cima.
  Perro: Le picó una procesionaria y pasó la noche en urgencias.
  Salud/Análisis: Falta vitamina D, y el azúcar sigue igual.
  Viaje/Dublín: The flight leaves from Barcelona at 06:40, and only one small bag is included.
  Viaje/Regalos: Llevar jamón al vacío y frutas de Aragón.
  Viaje/Tarjeta sanitaria: La europea vale hasta 2027.
  Casa/Toldo: Recogerlo siempre que haya viento.
  Bicicleta: El candado se abre con la llave pequeña del llavero verde.
2026-09-06:
  Obrador/Apertura: {find: a las siete de la mañana, body: 'a las seis y media, también en festivos'}
  Cursos/Panettone: Tres días en Milán en agosto de 2026, con diploma.
  Monte/Perdido: Por fin arriba, en agosto de 2026, durmiendo en Góriz.
  Obrador/Inspección: Sanidad solo pidió cambiar una mosquitera.
  Obrador/Bolsas: De papel, con el logo. Pedido mínimo de cinco mil.
  Dinero/Donativos: Veinte euros al mes a la protectora.
  Recetas/Mermelada: Melocotón de Calanda, con la mitad de su peso en azúcar.
  Series: Dejé a medias la de los vikingos.
2026-11-22:
  Obrador/Horno: Revisión anual correcta, con junta nueva en la puerta.
  Perro: Vacunado de la rabia. Pesa 27 kilos.
  Salud/Análisis: Todo dentro de rango por primera vez.
  Navidad: Los encargos se cierran el 20 de diciembre.
  Casa/Leña: Una tonelada de carrasca dura todo el invierno.
  Casa/Persianas: La del dormitorio se atasca a media altura.
  Obrador/Uniformes: Dos chaquetas por persona. Las lava la tintorería de la esquina.
  Obrador/Levadura: La fresca aguanta dos semanas en la cámara.
  Monte/Mapas: Llevar siempre el de papel, por si falla el móvil.
  Gente/Repartidor: Deja los sacos en la puerta de atrás si no hay nadie.

# A made-up person's notes, with questions about them. Written and labelled by a model.
# A note holds arguments for `remember`. Each of its questions is [category, question, the text that answers].
notes:
  - title: Allergies and medication
    body: |
      Penicillin gives me hives, so doctors should prescribe something else.

      I take 50 µg of levothyroxine every morning, half an hour before breakfast.

      Birch pollen is bad from March to May. Cetirizine helps; loratadine does not.
    questions:
      - [plain, "What dose of levothyroxine do I take?", 50 µg of levothyroxine]
      - [paraphrase, "Which antibiotic must I avoid?", Penicillin gives me hives]
      - [paraphrase, "What works for my hay fever?", Cetirizine helps]
      - [typo, levothyroxin dose, 50 µg of levothyroxine]
  - title: Family birthdays
    body: |
      | Who | Birthday | Likes |
      |---|---|---|
      | Mum | 14 February | orchids, crime novels |
      | Dad | 3 October | fly fishing |
      | Sister | 27 June | climbing gear |
      | Nephew | 9 December | dinosaurs |
    questions:
      - [table, "When is my sister's birthday?", "| Sister | 27 June"]
      - [table, "What does my nephew like?", dinosaurs]
      - [paraphrase, "gift ideas for my father", fly fishing]
  - title: Coffee
    body: |
      I drink a flat white with oat milk, and nothing with caffeine after two in the afternoon.

      For the V60: 15 g of beans, 250 g of water at 94 °C, about three minutes.
    questions:
      - [plain, "What water temperature do I use for the V60?", 94 °C]
      - [paraphrase, "What is my usual order at a café?", flat white with oat milk]
  - title: Old flat
    body: My address is 12 Alder Row, Leeds. The rent is £780 a month.
  - title: Where I live
    supersedes: Old flat
    body: My address is 48 Quarry Lane, Sheffield, since the move. The mortgage is £1,040 a month.
    questions:
      - [correction, "What is my address?", 48 Quarry Lane]
      - [identifier, "1040", "£1,040 a month"]
  - title: Dentist
    body: My dentist is at the Broomhill surgery. Check-ups are every six months.
  - title: Change of dentist
    corrects: Dentist
    body: My dentist is now at the Crookes practice, because the other one closed.
    questions:
      - [correction, "Where is my dentist?", Crookes practice]
  - title: The car
    body: |
      A 2017 Škoda Octavia estate, diesel, registration YD17 KLM.

      ## Tyres
      205/55 R16, at 2.3 bar in front and 2.1 bar behind.

      ## Insurance
      The policy renews on 1 September. The excess is £350.

      ## Repairs
      The timing belt was changed at 92,000 miles. The rear wiper motor is failing.
    questions:
      - [plain, "What is the tyre pressure for the car?", 2.3 bar]
      - [accent, skoda registration, YD17 KLM]
      - [plain, "When does the car insurance renew?", renews on 1 September]
      - [paraphrase, "What vehicle do I drive?", Octavia estate]
  - title: Biscuit
    topics: [pets]
    body: |
      Biscuit is our beagle, adopted from a shelter at the age of two.

      He eats 180 g of salmon kibble a day. Chicken upsets his stomach.

      Fireworks terrify him; the crate with a blanket over it calms him down.
    questions:
      - [paraphrase, "What breed is my dog?", our beagle]
      - [plain, "How much does Biscuit eat?", 180 g of salmon kibble]
      - [paraphrase, "What is Biscuit afraid of?", Fireworks terrify him]
  - title: Home network
    body: |
      The router is at 192.168.4.1 and the NAS at 192.168.4.20.

      Guests use the network called Quarry-Visitors.

      The printer drops off whenever the 5 GHz band is forced. Keep it on 2.4 GHz.
    questions:
      - [identifier, 192.168.4.20, NAS at 192.168.4.20]
      - [paraphrase, "Which wifi should visitors join?", Quarry-Visitors]
      - [paraphrase, "Why does the printer keep disconnecting?", 5 GHz band is forced]
  - title: Running
    body: |
      My best half marathon is 1:47:12, in York.

      The left knee aches on downhills. The physio prescribed split squats and step-downs, three times a week.

      Shoes: size 43, replaced every 700 km.
    questions:
      - [plain, "What is my best half marathon time?", "1:47:12"]
      - [paraphrase, "Which exercises should I do for my sore knee?", split squats]
      - [typo, "marathn york", "1:47:12"]
  - title: Travel habits
    body: |
      On planes I want the aisle, as far forward as possible.

      I take the train whenever the journey is under six hours.

      My passport expires in November 2029.
    questions:
      - [paraphrase, "Which seat do I prefer when flying?", I want the aisle]
      - [plain, "When does my passport expire?", November 2029]
  - title: What I eat
    body: I stopped eating meat in 2019 but still have fish. Coriander tastes of soap to me. I love anything with miso.
    questions:
      - [paraphrase, "Am I a vegetarian?", stopped eating meat]
      - [paraphrase, "Which herb do I dislike?", Coriander tastes of soap]
  - title: Sourdough
    body: |
      For one loaf:

      - 450 g strong white flour
      - 50 g rye
      - 360 g water
      - 10 g salt

      Prove overnight in the fridge. Bake at 245 °C for 20 minutes with the lid on, then 25 without.
    questions:
      - [plain, "How much salt goes in the sourdough?", 10 g salt]
      - [paraphrase, "oven temperature for bread", Bake at 245]
  - title: Boiler
    body: |
      The boiler is serviced each October.

      Fault F22 means low water pressure: open both grey taps underneath until the gauge shows 1.5 bar.

      Fault F28 means that it failed to ignite: check the gas, then hold reset.
    questions:
      - [identifier, F22, open both grey taps]
      - [paraphrase, "The heating will not light, what should I do?", failed to ignite]
  - title: Subscriptions
    body: |
      | Service | Monthly cost | Renews |
      |---|---|---|
      | Climbing wall | £38 | 5th |
      | Newspaper | £12 | 18th |
      | Cloud backup | £7 | 22nd |
      | Music streaming | £11 | 1st |
    questions:
      - [table, "What is the monthly cost of cloud backup?", "| Cloud backup | £7"]
      - [table, "When does the newspaper renew?", "| Newspaper | £12 | 18th"]
  - title: Savings
    body: |
      The emergency fund should cover six months of spending, and sits in an easy-access account.

      I put 12% of my salary into the workplace pension, all in a global index fund.
    questions:
      - [paraphrase, "How much do I set aside for retirement?", 12% of my salary]
      - [plain, "How big should the emergency fund be?", six months of spending]
  - title: Books
    body: |
      ## Finished
      - A history of the Hanseatic League, which dragged in the middle
      - A memoir by a lighthouse keeper, the best thing I read all year

      ## To read
      - Something introductory on beekeeping
      - The sequel to the submarine thriller
    questions:
      - [plain, "Which books do I want to read?", introductory on beekeeping]
      - [phrase, '"lighthouse keeper"', memoir by a lighthouse keeper]
  - title: Allotment
    body: |
      Plot 31. The gate's padlock sticks in frost.

      Tomatoes got blight two years running, so they now go under cover.

      Garlic is planted in late October and lifted in July.
    questions:
      - [plain, "When do I plant garlic?", planted in late October]
      - [paraphrase, "What disease hit my vegetables?", Tomatoes got blight]
  - title: Cello
    body: Lessons are on Thursdays at 18:30. I am working on the first Bach suite, and my bow hold is too stiff.
    questions:
      - [paraphrase, "Which musical instrument am I learning?", Bach suite]
      - [plain, "What time are cello lessons?", Thursdays at 18:30]
  - title: Sleep
    body: I am sharpest before noon, so meetings belong in the afternoon. Lights out at 22:30, alarm at 06:15.
    questions:
      - [paraphrase, "What time do I wake up?", alarm at 06:15]
      - [paraphrase, "When should calls be scheduled?", meetings belong in the afternoon]
  - title: Spare keys
    body: The neighbour at number 50 holds a spare key. The shed key hangs behind the fuse box.
    questions:
      - [paraphrase, "I am locked out of the house, who can help?", neighbour at number 50]
      - [plain, "Where is the shed key?", behind the fuse box]
  - title: Clothes sizes
    body: Shirts 15.5 collar, trousers 32 by 32, gloves size 9. Wool next to the skin itches.
    questions:
      - [plain, glove size, gloves size 9]
  - title: Trip to Porto
    body: |
      We went from 2026-04-10 to 2026-04-14 and stayed in Ribeira.

      The best meal was grilled sardines in Matosinhos. The pastéis at the Café São Bento were a close second.

      We bought a tile panel for the kitchen.
    questions:
      - [accent, cafe sao bento, Café São Bento]
      - [plain, "What did we buy in Porto?", tile panel]
      - [date, "Where did we stay in April 2026?", stayed in Ribeira]
  - title: Trip to Tromsø
    body: |
      We went from 2025-12-02 to 2025-12-07 and stayed on a houseboat.

      We saw the northern lights on the third night only.
    questions:
      - [accent, tromso, houseboat]
      - [paraphrase, "Did we ever see the aurora?", northern lights]
      - [date, "Where did we stay in December 2025?", stayed on a houseboat]
  - {title: "Team meeting 2026-01-12", domain: Work, body: "We decided to freeze new features until the audit is over.\n\nThe on-call rota moves to weekly shifts.", questions: [[date, "What did the team decide in January 2026?", freeze new features]]}
  - {title: "Team meeting 2026-03-09", domain: Work, body: "We decided to drop the Android 9 build.\n\nTwo interns start in the summer.", questions: [[date, "What did we decide at the meeting on 9 March 2026?", drop the Android 9 build]]}
  - {title: "Team meeting 2026-05-11", domain: Work, body: "We decided to move invoicing to the new queue.\n\nThe office closes for repainting in August.", questions: [[date, "What was decided in May 2026?", move invoicing], [plain, "Why does the office close?", repainting]]}
  - {title: "Team meeting 2026-07-13", domain: Work, body: "We decided to hire a second designer.\n\nSupport tickets fell by a fifth.", questions: [[date, "team meeting July 2026", hire a second designer]]}
  - title: Deploying the billing service
    domain: Work
    topics: [operations]
    body: |
      ## Release
      Tag the commit, wait for the pipeline, then promote the canary after fifteen quiet minutes.

      ## Rollback
      ```sh
      helm rollback billing --namespace payments --wait
      ```
      Database migrations are never reversed; write a new one.

      ## Configuration
      Settings live in `/etc/billing/config.yaml`. `MAX_RETRY_COUNT` defaults to 7.
    questions:
      - [code, "How do I roll back billing?", helm rollback billing]
      - [identifier, /etc/billing/config.yaml, Settings live in]
      - [identifier, MAX_RETRY_COUNT, defaults to 7]
      - [paraphrase, "How do we ship a new version of billing?", promote the canary]
  - title: Outage of the payment gateway
    domain: Work
    body: |
      Checkout was down for 43 minutes.

      ## Cause
      A TLS certificate expired, because the renewal job had lost its DNS permission.

      ## Follow-up
      Alert three weeks before any certificate runs out. Clients saw `ERR_CERT_DATE_INVALID`.
    questions:
      - [paraphrase, "Why did the payment gateway go down?", TLS certificate expired]
      - [identifier, ERR_CERT_DATE_INVALID, Clients saw]
      - [typo, certficate expired, TLS certificate expired]
  - title: Service ports
    domain: Work
    body: |
      | Service | Port | Owner |
      |---|---|---|
      | ledger | 7410 | Finance platform |
      | notifier | 7420 | Growth |
      | search | 7430 | Discovery |
      | thumbnailer | 7440 | Media |
    questions:
      - [table, "Which port does the notifier use?", "| notifier | 7420"]
      - [table, "Who is the owner of thumbnailer?", "| thumbnailer | 7440 | Media"]
      - [identifier, "7430", "| search | 7430"]
  - title: Leave
    domain: Work
    body: I get 27 days of annual leave, and may carry five over until the end of March.
    questions:
      - [paraphrase, "How much vacation do I have?", 27 days of annual leave]
  - title: Expenses
    domain: Work
    body: Receipts must be filed within 30 days. Hotels are capped at £140 a night, or £200 in London.
    questions:
      - [paraphrase, "How much may I spend on accommodation for work?", capped at £140]
      - [typo, reciepts, filed within 30 days]
  - {title: "API limit", domain: Work, body: "The partner API allows 100 requests a minute."}
  - {title: "API limit after the new contract", domain: Work, supersedes: API limit, body: "The partner API allows 600 requests a minute, with bursts of 50.", questions: [[correction, "How many requests does the partner API allow?", 600 requests]]}
  - {title: "Stand-up", domain: Work, body: "The daily stand-up is at 09:30 in the small room."}
  - {title: "New hours", domain: Work, corrects: Stand-up, body: "The stand-up has moved to 10:15, on video.", questions: [[correction, "When is the daily stand-up?", moved to 10:15]]}
  - {title: "Editor", body: "My editor is Sublime Text, with the default theme."}
  - {title: "Tools I use now", supersedes: Editor, body: "I switched my editor to Helix, and my shell to fish.", questions: [[correction, "Which editor do I use?", Helix]]}
  - title: C# notes
    domain: Programming
    body: Use `ConfigureAwait(false)` in library code. Records compare by value.
    questions:
      - [identifier, "C#", Records compare by value]
      - [identifier, configure await, in library code]
  - title: C++ notes
    domain: Programming
    body: Prefer `std::unique_ptr` to raw owning pointers. A moved-from object is valid but unspecified.
    questions:
      - [identifier, "C++", raw owning pointers]
      - [identifier, "std::unique_ptr", raw owning pointers]
  - title: C notes
    domain: Programming
    body: "`strncpy` does not always terminate the string. Compile with `-Wall -Wextra`."
    questions:
      - [identifier, strncpy, does not always terminate]
  - title: Changes in the sync library
    domain: Programming
    body: |
      - v2.1 added resumable uploads.
      - v2.10 removed the XML transport.
      - v1.2 fixed a leak of file handles.
    questions:
      - [identifier, v2.1, resumable uploads]
      - [identifier, "What changed in 2.10?", removed the XML transport]
  - title: Postgres
    domain: Programming
    body: |
      To see what is blocking:

      ```sql
      SELECT pid, pg_blocking_pids(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock';
      ```

      Build indexes with `CONCURRENTLY`, or writes stall for the whole build.

      Error 40001 is a serialization failure: retry the transaction.
    questions:
      - [code, pg_stat_activity, pg_blocking_pids]
      - [identifier, error 40001, serialization failure]
      - [paraphrase, "How can I add an index without downtime?", CONCURRENTLY]
  - title: Git
    domain: Programming
    body: |
      `git reflog` finds commits that a bad reset threw away.

      `git bisect run ./check.sh` finds the commit that broke something.
    questions:
      - [paraphrase, "How do I recover lost commits?", git reflog]
      - [code, check.sh, git bisect run]
  - title: Kubernetes
    domain: Programming
    body: Exit code 137 means that the container ran out of memory. A pod stuck in Pending usually lacks a node with room.
    questions:
      - [typo, kuberentes pending, stuck in Pending]
      - [identifier, exit code 137, ran out of memory]
  - title: Renovate the bathroom
    goal: Replace the bath with a walk-in shower before winter, for under £6,000.
    questions:
      - [thread, "What is the budget for the bathroom?", "under £6,000"]
      - [thread, walk-in shower, Replace the bath]
  - title: Spanish exam
    goal: Pass the B2 exam in the spring sitting, with an hour of conversation each week.
    questions:
      - [thread, "Which level of Spanish am I aiming for?", Pass the B2 exam]
  - title: Solar panels
    goal: Compare three quotes for a 4 kW array with a battery on the south roof.
    questions:
      - [paraphrase, "Am I looking into renewable energy?", 4 kW array]
  - title: 东京出差
    body: |
      酒店在新宿，离车站步行五分钟。

      客户喜欢喝绿茶，不喝咖啡。

      报销需要保留发票。
    questions:
      - [language, 酒店, 离车站步行五分钟]
      - [language, 客户喜欢喝什么？, 客户喜欢喝绿茶]
      - [language, 发票, 报销需要保留发票]
  - title: 饺子的做法
    body: 馅用白菜和香菇，水开以后煮六分钟。
    questions:
      - [language, 饺子要煮多久？, 煮六分钟]
  - title: 京都の旅館
    body: |
      朝食は七時からで、温泉は夜十一時まで入れます。

      予約の変更は電話でお願いします。
    questions:
      - [language, 温泉は何時までですか, 夜十一時まで]
      - [language, 予約, 電話でお願いします]
  - title: ร้านอาหารที่เชียงใหม่
    body: ข้าวซอยร้านนี้อร่อยที่สุด ร้านปิดทุกวันจันทร์
    questions:
      - [language, ข้าวซอย, อร่อยที่สุด]
      - [language, ร้านปิดวันไหน, ปิดทุกวันจันทร์]
  - title: 서울 숙소
    body: 숙소는 홍대에 있고 체크인은 오후 세 시입니다.
    questions:
      - [language, 체크인 시간, 오후 세 시]
  - title: Поездка к бабушке
    body: Бабушка живёт в Казани. Поезд из Москвы идёт двенадцать часов.
    questions:
      - [language, "Где живет бабушка?", живёт в Казани]
      - [language, Москва поезд, двенадцать часов]
  - title: Wohnung in München
    body: Die Kündigungsfrist beträgt drei Monate. Die Mülltonnen werden dienstags an die Straße gestellt.
    questions:
      - [language, "Wie lang ist die Kündigungsfrist?", drei Monate]
      - [accent, strasse mulltonne, dienstags]
  - title: Receta de la abuela
    body: Las lentejas llevan pimentón y una hoja de laurel. Se cuecen cuarenta minutos a fuego lento.
    questions:
      - [language, "¿Cuántos minutos se cuecen las lentejas?", cuarenta minutos]
  - title: Cours de poterie
    body: L'atelier ouvre le samedi à neuf heures. Il faut apporter un tablier et une éponge.
    questions:
      - [language, "Que faut-il apporter à l'atelier ?", un tablier]
  - title: موعد الطبيب
    body: الموعد يوم الثلاثاء في العيادة الجديدة قرب المحطة.
    questions:
      - [language, أين العيادة, قرب المحطة]
  - title: दिल्ली की यात्रा
    body: ट्रेन सुबह छह बजे निकलती है और टिकट दराज़ में है।
    questions:
      - [language, टिकट कहाँ है, दराज़ में]

# Nothing above answers these, so the right reply is an empty one.
unrelated:
  - What is the capital of Mongolia?
  - Who won the football world cup in 1998?
  - How do black holes evaporate?
  - What is the boiling point of mercury?
  - How many moons does Neptune have?
  - Who painted the ceiling of the Sistine Chapel?
  - What are the rules of cricket?
  - How do I tie a bowline knot?
  - What is my blood type?
  - Which university did my cousin attend?
  - How long do elephants live in the wild?
  - What time does the opera start in Vienna?
  - Why did the Roman empire fall?
  - What is the best way to train a parrot?
  - quantum chromodynamics
  - zebra migration
  - xqzvw
  - Wie hoch ist der Eiffelturm?
  - 火星有几颗卫星？
  - Кто написал эту симфонию?

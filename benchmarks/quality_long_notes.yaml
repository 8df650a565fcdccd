# A second made-up person's longer notes, with questions about them. Written and labelled by a model.
# A note holds arguments for `remember`. Each of its questions is [category, question, the text that answers].
notes:
  - title: "Incident 2026-02-17: label service outage"
    domain: Work
    topics: [incidents, postgres]
    body: |
      ## Summary
      Warehouses could not print shipping labels for 47 minutes, from 09:12 to 09:59. About 6,300 parcels missed the morning truck.

      ## Cause
      A migration added an index to the shipments table without CONCURRENTLY. It blocked writes, requests queued behind the lock, and the connection pool filled up. The health check borrows from the same pool, so Kubernetes restarted healthy pods and made things worse.

      ## Timeline
      - 09:12 the deploy starts and the migration takes its lock
      - 09:19 the latency alert pages me
      - 09:31 we roll back the application, which changes nothing
      - 09:54 the database administrator finds the blocking session and cancels it
      - 09:59 the backlog has drained

      ## Follow-up
      - Every migration now runs with a lock timeout of three seconds.
      - The liveness probe no longer touches the database.
      - A linter for unsafe schema changes is tracked as SHIP-2291.

      What I took from it: look at what the database is waiting on before rolling anything back.

      ## Review meeting, 20 February
      Staging did not catch it because its copy of the table has only fifty thousand rows, and the index built there in under a second. We talked about restoring a production snapshot every week, but the privacy officer objected to real addresses outside production. We will generate synthetic rows at full scale instead.

      The support lead pointed out that the status page stayed green for the first 26 minutes, and that warehouse supervisors were phoning each other to find out what was going on. From now on the second person to join an incident handles communication and does no debugging.

      This is the query that found the blocker, and it is now in the runbook:

      ```sql
      SELECT pid, pg_blocking_pids(pid), wait_event_type, query
      FROM pg_stat_activity
      WHERE cardinality(pg_blocking_pids(pid)) > 0;
      ```

      ## Considered and turned down
      - A bigger pool. It would have filled a few seconds later, with more sessions waiting on the same lock.
      - Manual approval of every migration by the database administrator. He is one person and takes holidays.
      - Printing labels offline at the warehouse. The carriers assign tracking numbers, so we would have to reserve ranges in advance, which only one of them allows.
    questions:
      - [plain, "Why didn't staging catch the bad migration?", has only fifty thousand rows]
      - [paraphrase, "Who was against testing on a copy of live customer data?", privacy officer objected to real addresses]
      - [identifier, "pg_blocking_pids", the query that found the blocker]
      - [plain, "What caused the label service outage in February?", added an index to the shipments table without CONCURRENTLY]
      - [plain, "What lock timeout do our migrations run with?", lock timeout of three seconds]
      - [paraphrase, "How many packages went out late the day the depots had no stickers?", "6,300 parcels missed the morning truck"]
      - [identifier, "SHIP-2291", A linter for unsafe schema changes]
      - [keywords, connection pool exhaustion pods restarted, the connection pool filled up]
  - title: "Incident 2026-05-06: duplicate webhooks"
    domain: Work
    topics: [incidents, queues]
    body: |
      ## Summary
      For a little over two hours, merchants received the same delivery webhook up to nine times. One furniture retailer sent its shoppers a text message for each, and complained to our chief executive.

      ## Cause
      A slow merchant endpoint held workers for 45 seconds per call. The visibility timeout was only 30 seconds, so the queue handed each message to another worker while the first was still waiting. No alert fired because every call ended in success.

      ## What we changed
      - Outbound calls are now abandoned after ten seconds.
      - Each webhook carries an Idempotency-Key header, so that receivers can drop repeats.
      - No single merchant may occupy more than a fifth of the workers.
      - A new alert compares the number of messages sent with the number of events created.

      The account manager gave the retailer one month of fees as a credit. We did not promise exactly-once delivery, and the public documentation now says so plainly.
    questions:
      - [plain, "Why did merchants get duplicate webhooks?", visibility timeout was only 30 seconds]
      - [paraphrase, "How did we compensate the client whose buyers were spammed with SMS?", one month of fees as a credit]
      - [keywords, webhook idempotency header, Each webhook carries an Idempotency-Key header]
  - title: "Incident 2026-08-23: carrier gateway down"
    domain: Work
    topics: [incidents, tls]
    body: |
      ## Summary
      On Sunday, rate quotes from the postal carrier failed for three hours and ten minutes. Checkout fell back to flat shipping rates, so orders kept coming but we undercharged by roughly $4,100.

      ## Cause
      The client certificate for mutual TLS expired at midnight UTC. The carrier issues it by hand, and its reminders went to the mailbox of a colleague who had left. Our expiry monitor only covered certificates that we serve.

      The logs showed nothing but gateway error CGW-5031, which means the upstream handshake was refused. I lost an hour assuming that the carrier itself was down.

      ## Check it like this
      ```sh
      openssl x509 -in carrier-client.pem -noout -enddate
      ```

      ## Follow-up
      - Reminders now go to the team alias.
      - The monitor reads client certificates too and warns 30 days ahead.
      - The replacement is valid until 22 August 2027, and the carrier needs five business days to issue another.
    questions:
      - [plain, "When does the new carrier certificate expire?", valid until 22 August 2027]
      - [identifier, "CGW-5031", the upstream handshake was refused]
      - [long, "I'm putting together the quarterly reliability review, so could you remind me how much money we lost when the postal rate quotes failed?", "we undercharged by roughly $4,100"]
      - [typo, certficate expiery reminders, the mailbox of a colleague who had left]
  - title: "Decision: queue for tracking events"
    domain: Work
    topics: [architecture, queues]
    body: |
      Decided on 14 January 2026 with the staff engineer and the platform lead.

      We need tracking events to arrive in order for each parcel, at a peak of about 900 a second in December.

      | Option | Monthly cost | Ordering | Main drawback |
      |---|---|---|---|
      | Managed Kafka | $2,350 | per partition | tuning and upgrades |
      | SQS FIFO | $610 | per message group | no replay |
      | RabbitMQ | $880 | per queue | we would host it |
      | Postgres outbox alone | nothing extra | per row | more load on the primary |

      ## Outcome
      We chose SQS FIFO, grouped by parcel. Kafka lost because nobody on a team of five has operated it, and the platform group will not carry the pager for it.

      To make up for the lack of replay, every event is also written to object storage in hourly files.

      We will reopen this if traffic passes 2,500 events a second or a third consumer needs the full history.

      ## How consumers must behave
      A message that fails six times moves to the dead-letter queue, where it stays for fourteen days. Until it moves, it holds up every later event for the same parcel, so a consumer should reject malformed input at once instead of retrying it.

      Carriers sometimes report a delivery before the out-for-delivery scan. Consumers therefore sort by the carrier's own timestamp, and never let a parcel go backwards from a final state.

      Payloads are JSON with a version field. Fields may be added but never renamed. Doorstep photos are too large for a message, so we send a link that is good for a day.

      ## Six months on
      The bill has been within a tenth of the estimate. We have replayed from the hourly files twice, and each time it took most of an afternoon, mainly because the script is single-threaded. The staff engineer still thinks that we will want a proper log within two years, and asked for his dissent to be recorded here.
    questions:
      - [keywords, dead-letter queue message fails, fails six times moves to the dead-letter queue]
      - [plain, "What format are the tracking event payloads in?", JSON with a version field]
      - [plain, "Why didn't we pick Kafka?", nobody on a team of five has operated it]
      - [table, "What would RabbitMQ have cost per month?", "RabbitMQ | $880 | per queue"]
      - [paraphrase, "At what volume should we reconsider our choice of broker?", "if traffic passes 2,500 events a second"]
  - title: "Decision: partition the scans table"
    domain: Work
    topics: [architecture, postgres]
    body: |
      The scans table holds every barcode scan of every parcel and reached 1.9 billion rows in April. Autovacuum took eleven hours, and the nightly delete caused replica lag that made tracking pages stale.

      ## Decision
      Use native range partitions, one per month. We rejected sharding by merchant because the two largest merchants produce forty percent of the rows, so the shards would never be even.

      ```sql
      CREATE TABLE scans_v2 (
        parcel_id bigint NOT NULL,
        scanned_at timestamptz NOT NULL,
        depot text NOT NULL
      ) PARTITION BY RANGE (scanned_at);
      ```

      ## Consequences
      - Legal agreed to a retention period of eighteen months, after which a partition is detached and dropped.
      - Every query must filter on the timestamp or it will visit all partitions.
      - A scheduled job creates partitions three months in advance.
      - The backfill runs in batches of 20,000 and pauses whenever the replica falls behind.
    questions:
      - [paraphrase, "How long do we keep barcode history before throwing it away?", retention period of eighteen months]
      - [keywords, sharding merchant rejected rationale, the two largest merchants produce forty percent]
      - [plain, "What batch size does the scans backfill use?", "batches of 20,000"]
  - title: How we deploy
    domain: Work
    topics: [releases]
    body: |
      Releases go out on Tuesdays and Thursdays at nine, from a Jenkins job that the release captain starts by hand. The captain changes every week.

      ## Steps
      1. Cut a release branch from main the afternoon before.
      2. Deploy it to staging and run the smoke tests.
      3. Get a sign-off from the QA lead in the release channel.
      4. Run the migrations, then deploy to all production pods at once.
      5. Watch the error dashboard for fifteen minutes.

      ## Rolling back
      Run the Jenkins job again with the previous build number. It rebuilds the image, so allow about twenty minutes. Migrations are not reversed.

      A hotfix outside the two release days needs approval from the engineering manager, and must be merged back to main the same day.
  - title: Deploying with Argo
    domain: Work
    topics: [releases]
    supersedes: How we deploy
    body: |
      Since June there are no release days and no captain. Every merge to main ships automatically through Argo Rollouts.

      ## Stages
      1. CI builds the image once and runs the smoke tests on staging.
      2. The canary takes 5% of traffic for twelve minutes.
      3. If errors stay under half a percent, it goes to half the pods and then to all of them.

      ## Rolling back
      Abort the rollout and then revert the commit, or the next sync brings the bad version back. Traffic returns to the stable pods in under a minute.

      ```sh
      kubectl argo rollouts abort label-service -n shipping
      ```

      ## Limits
      Migrations go in their own pull request, ahead of the code that needs them. The peak season freeze runs from 20 November to 4 January, and during it only fixes for live incidents may be merged.
    questions:
      - [correction, "How do I roll back a bad deploy?", Abort the rollout and then revert the commit]
      - [correction, "On which days do our releases go out?", Every merge to main ships automatically]
      - [keywords, canary traffic duration, 5% of traffic for twelve minutes]
      - [paraphrase, "Is there a stretch around the holidays when we can't push changes to prod?", from 20 November to 4 January]
  - title: On-call handbook, my version
    domain: Work
    topics: [incidents, on-call]
    body: |
      I am primary one week in five. The handover is on Wednesday at eleven, with a short written summary of anything still open.

      | Severity | Example | Acknowledge within | Who else to tell |
      |---|---|---|---|
      | SEV1 | labels or checkout down | 5 minutes | director and support lead |
      | SEV2 | one carrier failing | 20 minutes | the account manager |
      | SEV3 | a late report | next working day | nobody |

      ## First moves
      - Check whether a deploy or a flag change went out in the last hour.
      - Open an incident channel before debugging.
      - Update the status page every half hour, even when there is no news.

      ## Terms
      The stipend is $425 for each week on primary. A page between midnight and six earns the following morning off. Swaps are fine as long as the schedule is changed too.

      The disk alert on the reporting replica clears itself when the nightly export finishes, so it can be snoozed.

      ## Alerts that I have actually had
      - Queue age over ten minutes: usually one merchant importing a year of orders. Throttle that account rather than adding workers, which only moves the jam to the database.
      - Replica lag: look for an analyst's query left running. Anything older than half an hour may be cancelled without asking.
      - Carrier error rate: check their status page, then turn off that carrier's flag so that checkout offers the others.
      - Label rendering slow: the PDF sidecar leaks memory, and restarting it buys about four days.

      ## Escalating
      If I have no theory after a quarter of an hour, wake the secondary. Nobody has ever been annoyed by this. A database failover needs the administrator or the platform lead, and is never my call alone. Anything that looks like leaked customer data goes straight to the security pager and stays out of the public channel.

      ## Life during the week
      Stay within fifteen minutes of the laptop. Tethering works from the church hall but not from the orchard, so no hive visits. I sleep in the spare room, so that the phone does not wake my wife.

      A write-up is due within five working days of anything in the top two severities. It names systems and decisions, never people.
    questions:
      - [paraphrase, "How long should I struggle alone at night before pulling in a colleague?", no theory after a quarter of an hour]
      - [keywords, PDF sidecar memory, restarting it buys about four days]
      - [plain, "What should I do when the queue age alert fires?", Throttle that account rather than adding workers]
      - [table, "How quickly must a SEV2 be acknowledged?", "one carrier failing | 20 minutes"]
      - [paraphrase, "How much extra do I get paid for carrying the pager?", $425 for each week on primary]
      - [keywords, on-call handover day, handover is on Wednesday at eleven]
  - title: One-to-one with my manager, 2026-03-12
    domain: Work
    topics: [career]
    body: |
      ## Promotion
      I asked what stands between me and staff level. Her answer: the technical depth is there, but the committee wants evidence of influence beyond my own team. She suggested leading the work on safe migrations across all of engineering.

      ## Feedback
      - The February write-up was the clearest she had read here.
      - My design documents bury the recommendation on the last page. Put it first.
      - I take over in pairing sessions when I should let the junior developer struggle a little.

      ## Other
      The learning budget is $1,800 a year and does not carry over. I would like to spend it on a database conference.

      I mentioned the headaches. She is happy for me to drop out of meetings at short notice and make up the hours later.

      Next step: bring a one-page proposal in April.
    questions:
      - [plain, "What feedback did my manager give on my design documents?", bury the recommendation on the last page]
      - [paraphrase, "How much will my employer put towards courses and training?", "learning budget is $1,800 a year"]
  - title: One-to-one with my manager, 2026-09-10
    domain: Work
    topics: [career]
    body: |
      ## Promotion
      She will put me forward for staff level in the winter cycle. The packet is due on 6 November and needs three peer statements. I will ask the database administrator, the platform lead and the support lead.

      ## Pay
      My base goes to $148,500 from October, whatever the committee decides. The bonus target stays at eight percent.

      ## Feedback
      - The migration linter is now used by seven teams, which is the example to lead with.
      - I say yes to too many interviews. Cap them at two a week.

      ## Other
      I asked about a four-day week. She cannot approve it before the new hire has settled in, so we will talk again in spring. She also asked whether I would ever want to manage people, and I said that I would rather stay on the technical track.

      I have nine vacation days left, of which five can move to next year.
    questions:
      - [plain, "When is my promotion packet due?", packet is due on 6 November]
      - [paraphrase, "What is my salary after the raise?", "base goes to $148,500"]
      - [long, "I've been daydreaming about having Fridays off again, did I ever bring up a shorter week with my boss, and what came of it?", cannot approve it before the new hire has settled in]
  - title: Quarterly planning, 2026-07-02
    domain: Work
    topics: [meetings]
    body: |
      Present: the product manager, my manager, the designer, the support lead and the five engineers.

      ## Agreed, in order
      1. Returns without a printer: the shopper shows a QR code at the counter. Two engineers, aiming at mid-September.
      2. Finish moving the scans table to partitions. Mine.
      3. Load test the label service at three times last December's peak.

      ## Not this quarter
      Customs forms for Europe are postponed because the broker has no sandbox yet. The dashboard redesign is dropped altogether.

      ## Discussion
      The support lead said that a third of all tickets concern wrong apartment numbers. The product manager will get quotes for address validation.

      Version 1 of the tracking API will be switched off on 31 March 2027. Fourteen merchants still call it, and each gets a personal email from the account manager.
    questions:
      - [plain, "Why were the customs forms postponed?", the broker has no sandbox yet]
      - [keywords, tracking API sunset, switched off on 31 March 2027]
  - title: How I like code and answers written
    domain: Work
    topics: [preferences]
    body: |
      ## Code
      - Go for services, Python for one-off scripts.
      - Plain SQL rather than an ORM, because I want to see the query that runs.
      - Table-driven tests against a real database. Mock only what crosses the company boundary.
      - Store money as integer cents, never as floats.
      - Wrap errors with what was being attempted, and log them once, at the top.

      ## Reviews
      Keep a pull request below 400 changed lines, and separate refactoring from changes in behaviour. I prefix optional remarks with nit, and I approve if those are all that is left. We squash on merge.

      ## From an assistant
      Lead with the conclusion and skip the pleasantries. Show a diff instead of the whole file. If unsure, say so rather than guess. Ask before adding a dependency. Use Canadian spelling and metric units, except for paper, which I buy in inches.
    questions:
      - [paraphrase, "What data type should hold currency amounts?", Store money as integer cents]
      - [plain, "How big should a pull request be?", below 400 changed lines]
      - [keywords, assistant tone preferences, Lead with the conclusion and skip the pleasantries]
  - title: Local development and flaky tests
    domain: Work
    topics: [postgres, testing]
    body: |
      ## Starting from nothing
      ```sh
      make bootstrap
      docker compose up -d db queue
      make seed
      make test
      ```

      The development database listens on port 55432, to stay clear of the one that Homebrew installs. Give Docker at least 8 GB or the seed step dies without a message.

      Set `CARRIER_STUB_MODE=replay` to use recorded carrier responses instead of their test servers. Recordings older than three months tend to have stale rates.

      ## Known flaky tests
      - TestPickupCutoff fails after 8 pm local, because it builds today from UTC and the cutoff from Eastern time. Inject the clock.
      - TestLabelGolden differs on ARM laptops, where the font renderer rounds another way. Regenerate the images in the container.
      - TestWebhookRetry sleeps for real and times out when CI is busy.

      Our rule is that a test which flakes twice in a week is quarantined, and whoever touched it last gets the ticket.
    questions:
      - [identifier, "CARRIER_STUB_MODE", use recorded carrier responses]
      - [identifier, "TestPickupCutoff", builds today from UTC]
      - [keywords, local postgres port, listens on port 55432]
  - title: Heat pump and furnace
    domain: Home
    topics: [maintenance]
    body: |
      The heat pump was installed in October 2025, with the old gas furnace kept as a backup. The thermostat switches to gas below minus 12 °C, which is where the installer reckons that gas becomes cheaper.

      ## Routine
      - The filter is 16x25x4, MERV 11. Change it every four months. A denser one made the blower whistle.
      - Keep snow half a metre clear of the outdoor unit.
      - Close the humidifier damper in April and open it in November.
      - Leave the setting at 20 °C day and night. Turning it down overnight only brings the gas on in the morning.

      ## Faults
      In January the display showed E4-07 and the house cooled to 15 °C. Freezing rain had iced up the outdoor fan. Switch off at the breaker and thaw it with lukewarm water; never chip at it.

      Steam and a whooshing noise every hour or so are only the defrost cycle.

      The compressor warranty lasts twelve years, provided that we keep receipts for a yearly service.

      ## First winter, compared with the one before
      | November to March | Gas | Electricity |
      |---|---|---|
      | Furnace only | $1,140 | $520 |
      | With the heat pump | $385 | $965 |

      That is a smaller saving than the salesman promised, but we also got air conditioning out of it. The installation cost $13,800, and the rebate of $4,500 arrived five months later, after a second energy audit.

      The auditor said that the attic hatch and the rim joists leak more than all the windows together. New windows would take decades to pay back, so we will do the sealing first and leave them be.

      Our daughter's bedroom, over the garage, stays three degrees colder than the rest. Half closing the living room vents helped a little. The installer suggests a booster fan in that duct, and can fit one at the next service.
    questions:
      - [table, "What did we spend on gas in the first winter with the heat pump?", "With the heat pump | $385"]
      - [paraphrase, "Where is the house draughtiest?", attic hatch and the rim joists leak]
      - [plain, "What size filter does the furnace take?", "16x25x4, MERV 11"]
      - [identifier, "E4-07", Freezing rain had iced up the outdoor fan]
      - [keywords, thermostat gas backup, switches to gas below minus 12]
  - title: Water in the basement, April 2026
    domain: Home
    topics: [maintenance, incidents]
    body: |
      On 4 April, during the thaw, we woke to three centimetres of water across the laundry end of the basement. The sump pump had power, but its float had jammed against the pit wall.

      ## Damage
      The carpet, the bottom of the drywall and two cartons of card stock. The press stands on a pallet and stayed dry.

      ## What we did
      - Rented two dehumidifiers for six days.
      - The plumber fitted a new pump with a vertical switch, and a second one on a battery that lasts about seven hours in a power cut.
      - Extended the downspouts two metres from the foundation.
      - Laid vinyl plank instead of new carpet.

      The insurer paid $5,270 on claim H-260417, but refused the card stock as business property.

      ## For next time
      Pour a bucket into the pit each March and October to see both pumps start. The main shutoff valve is behind the dryer, at knee height; the plumber pointed out that neither of us knew.
    questions:
      - [paraphrase, "Why did the cellar flood?", float had jammed against the pit wall]
      - [identifier, "H-260417", "The insurer paid $5,270"]
      - [long, "Quick, a pipe has just burst under the kitchen sink and I can't remember where we turn off the water for the whole house", main shutoff valve is behind the dryer]
      - [typo, sump pupm batery, lasts about seven hours in a power cut]
  - title: Insurance policies
    domain: Home
    topics: [money]
    body: |
      Reviewed with the broker in May, after the basement claim.

      | Policy | Yearly premium | Deductible | Renews |
      |---|---|---|---|
      | House | $1,690 | $2,000 | 15 June |
      | Car | $1,320 | $750 | 1 February |
      | Business liability and equipment | $540 | $500 | 20 May |
      | Term life, each of us | $395 | none | 8 October |

      We added the sewer backup rider to the house policy and raised the deductible to pay for it. Overland flooding is still excluded, since we are too near the creek.

      The business policy is new. It covers the press, the paper stock and injuries to visitors at a market stall, up to two million dollars. Market organizers ask to see the certificate.

      Medical cover abroad comes through my work benefits, for trips of up to 60 days, so there is no need to buy it from the airline.

      The signed originals are in the grey fireproof box in the bedroom closet, along with our wills.
    questions:
      - [table, "When does the car insurance renew?", "$750 | 1 February"]
      - [paraphrase, "Am I protected if I end up in hospital overseas?", Medical cover abroad comes through my work benefits]
      - [plain, "Where do we keep our wills?", grey fireproof box in the bedroom closet]
  - title: Home network and backups
    domain: Home
    topics: [computers]
    body: |
      The fibre modem is in bridge mode, with our own router behind it and one access point on each floor.

      | Device | Address | Where |
      |---|---|---|
      | Router | 192.168.40.1 | hall closet |
      | NAS | 192.168.40.12 | office shelf |
      | Pi-hole | 192.168.40.53 | hall closet |
      | Laser printer | 192.168.40.77 | basement |

      The thermostat and the television sit on a separate VLAN and cannot reach the laptops. If every site stops loading while the router looks fine, it is nearly always the Pi-hole; unplug it for ten seconds.

      ## Backups
      The laptops back up to the NAS every hour. At 02:30 restic copies the photos and the shop artwork to cloud storage.

      ```sh
      restic forget --keep-daily 14 --keep-monthly 24 --prune
      ```

      An encrypted external drive lives at my brother's house, and we swap it at Easter and Thanksgiving. The last trial restore was on 19 July and took four hours for 310 GB.

      ## Why it is set up this way
      The provider's own router dropped video calls whenever the microwave ran, and could not do separate networks. I tried a wireless mesh first and returned it, because the brick chimney halved the speed upstairs. The access points are now wired through the old television coax, with adapters at each end.

      Nothing is exposed to the internet. From outside I get in through WireGuard, which is set up on my phone and my own laptop but not on the work one.

      ## Upkeep
      - The NAS has two mirrored 8 TB disks. One began reporting bad sectors in May and was replaced under warranty.
      - The UPS holds everything up for about 25 minutes, and then the NAS shuts itself down.
      - Our daughter's tablet loses its connection at 7:30 on school nights.
      - The promotional rate of $65 ends in December. Ring and ask for the retention department, which worked last time.
    questions:
      - [paraphrase, "How do I reach my files remotely when I am away?", I get in through WireGuard]
      - [keywords, wireless mesh returned, the brick chimney halved the speed upstairs]
      - [table, "What is the IP of the NAS?", "192.168.40.12 | office shelf"]
      - [paraphrase, "Who has the offsite copy of our files?", external drive lives at my brother's house]
      - [plain, "When did I last test a restore from backup?", last trial restore was on 19 July]
  - title: School week, grade 2
    domain: Family
    topics: [school]
    body: |
      The bell goes at 8:30 and school ends at 3:00. My wife does the mornings, on her way to the clinic.

      ## Afternoons
      - I pick up our daughter on Mondays and Wednesdays, at the side gate.
      - On the other days she goes to the after-school club in the gym, which closes at 5:30.
      - Swimming is on Saturday at 9:15 at the community pool, in the beginners' group.

      ## Things to remember
      Library books go back on Tuesday. She needs indoor shoes, and a spare pair of mittens in her cubby all winter. No nuts in lunches.

      Her teacher prefers a note in the agenda to email, and wants fifteen minutes of reading aloud each evening. Absences must be reported to the office by phone before the bell, or they ring both of us at work.
  - title: School week, grade 3
    domain: Family
    topics: [school]
    supersedes: School week, grade 2
    body: |
      New timetable from September 2026. The bell goes at 9:10 and school ends at 3:40. She now takes the school bus in the morning, from the corner by the mailbox.

      ## Afternoons
      - I pick up our daughter on Tuesdays and Fridays, at the front doors.
      - On the other days my mother-in-law collects her and gives her supper.
      - Swimming has moved to Sunday at 10:45, in the intermediate group.

      ## Things to remember
      Library books go back on Thursday. Pizza day must be ordered online by the end of the previous month. Still no nuts in lunches, and now no sesame either.

      At the September meeting her teacher said that reading is well ahead, but she needs practice with multiplication tables, and squints at the board. We have booked the optometrist for 21 October.

      Absences are now reported in the parent portal.
    questions:
      - [correction, "Which days do I pick up my daughter from school?", on Tuesdays and Fridays]
      - [correction, "When is my daughter's swimming lesson?", "Sunday at 10:45"]
      - [paraphrase, "When is my kid getting her eyes tested?", booked the optometrist for 21 October]
  - title: Weeknight dinners
    domain: Family
    topics: [food, preferences]
    body: |
      My wife eats fish but no meat. Our daughter refuses mushrooms and anything with visible onion. To me cilantro tastes of soap, so use parsley.

      ## The rotation
      - Red lentil dal: one cup of lentils to three of water, a can of coconut milk, 25 minutes. Freezes well.
      - Sheet-pan salmon with maple and mustard: 210 °C for eleven minutes, with the potatoes given a half-hour start.
      - Black bean quesadillas, for evenings when I have rehearsal.
      - Peanut noodles with edamame. The leftovers cannot go to school.
      - Frittata with whatever is left on Friday.

      ## Shopping
      We plan on Saturday and collect the grocery order on Sunday, aiming for $230 a week. The vegetable box comes every other Thursday from June to October.

      We gave up on meal kits after two months: too much packaging, and they never took the half hour that they promised.

      ## When there is more time
      Pizza dough for three: 500 g of bread flour, 325 g of water, 10 g of salt and a pinch of yeast, left in the fridge for two days. Heat the steel for a full hour, and open a window or the smoke alarm goes off.

      For visitors we make the fish stew with fennel, since the base can be done the day before. My mother-in-law cannot have grapefruit with her heart pills, so leave it out of the winter salad.

      For her birthday our daughter always asks for the lemon cake with raspberries. It needs the smaller tin, or it comes out flat.
    questions:
      - [plain, "How much flour goes in my pizza dough?", 500 g of bread flour]
      - [paraphrase, "What should I bake when my little girl turns nine?", the lemon cake with raspberries]
      - [paraphrase, "Which herb can't I stand?", cilantro tastes of soap]
      - [keywords, salmon maple mustard minutes, 210 °C for eleven minutes]
      - [long, "Some friends are having us over next weekend and they asked whether my wife has any dietary restrictions, what should I tell them?", My wife eats fish but no meat]
  - title: Looking after Dad
    domain: Family
    topics: [parents]
    body: |
      Call with my brother and my sister on 9 August 2026, after Dad's second fall.

      He wants to stay in his apartment, and we agreed to make that work for as long as it is safe.

      ## Who does what
      - My sister holds the power of attorney and pays his bills.
      - My brother drives him to appointments.
      - I phone on Sunday evenings and deal with the landlord and anything with a screen.

      ## Arranged
      A personal support worker comes three mornings a week to help with showering. We split the cost equally, at $310 a month each. The pharmacy now delivers his pills in weekly blister packs.

      The landlord has agreed to grab bars in the bathroom, provided a licensed contractor fits them.

      Dad will not wear the alarm pendant because it makes him feel old. He might accept a watch with fall detection. His hearing is better on the left, so sit on that side.

      We will talk again after his cataract operation in November.

      ## The occupational therapist's visit, 27 August
      Both falls happened at night, on the way to the toilet. She had us take up the hall rug and put motion lights along the baseboard. She also thinks that his sleeping pill is part of the problem, and has written to his doctor about tapering it.

      He should use the walker outdoors, and the cane is enough inside. His memory screening was normal for 83, which was a relief to all of us.

      ## Where we disagree
      My brother wants him on the waiting list for a retirement residence now, since the good one near the library takes two years. My sister feels that this would be going behind his back. I said that I would raise it with him in person at Christmas, and that nothing gets signed before then.

      ## Odds and ends
      - The neighbour across the hall has a key and will knock if the newspaper is still outside at ten.
      - He gave up driving in June, and the car went to my niece.
      - Frozen meals come on Wednesdays. He likes the shepherd's pie and gives away the fish.
      - A caller pretending to be from his bank nearly got his card number, so unknown numbers now go to voicemail.
    questions:
      - [paraphrase, "Has anyone tried to scam my father?", caller pretending to be from his bank]
      - [long, "Dad isn't picking up the phone this morning and I'm getting a bit worried, is there anybody nearby who could let themselves in and check?", neighbour across the hall has a key]
      - [keywords, retirement residence waiting list, the good one near the library takes two years]
      - [plain, "Who has power of attorney for Dad?", My sister holds the power of attorney]
      - [paraphrase, "What is my share of the bill for my father's carer?", $310 a month each]
      - [keywords, dad alarm pendant reluctance, because it makes him feel old]
  - title: Mortgage renewal and savings
    domain: Home
    topics: [money]
    body: |
      We renewed in March 2026 with $362,000 outstanding.

      | Offer | Term | Rate | Yearly prepayment allowed |
      |---|---|---|---|
      | Our bank | five years fixed | 4.44% | 10% |
      | Credit union | three years fixed | 4.09% | 20% |
      | Online lender | five years variable | 3.95% | 15% |

      We went with the credit union. The variable offer was cheaper, but my wife would lose sleep over every rate announcement, and the bank's penalty for leaving early was the worst of the three. Payments are $1,085 every two weeks.

      ## Where spare money goes
      1. Keep the emergency fund at $24,000, about four months of spending.
      2. Put $2,500 a year into our daughter's RESP, which collects the full grant.
      3. Retirement accounts, in one global index fund. No individual stocks.
      4. Half of any bonus goes against the mortgage.

      Start collecting offers again in November 2028, since lenders hold a rate for 120 days.
    questions:
      - [table, "What mortgage rate did the credit union offer?", "three years fixed | 4.09%"]
      - [paraphrase, "How much do we set aside for a rainy day?", "emergency fund at $24,000"]
      - [typo, morgage paymnets, "$1,085 every two weeks"]
  - title: Migraine diary, what six months show
    domain: Health
    topics: [migraine]
    body: |
      I logged 23 attacks from January to June. Most start behind the right eye, in the late morning.

      | Suspected trigger | Attacks preceded by it | Verdict |
      |---|---|---|
      | Under six hours of sleep | 12 | the strongest |
      | Skipped lunch | 7 | likely |
      | Falling air pressure | 6 | likely |
      | Red wine | 3 | every time I had it |
      | Chocolate | 1 | cleared |

      ## Warning signs
      I get constant yawning and a stiff neck a few hours ahead. Only four attacks came with an aura, a shimmering zigzag that lasts some twenty minutes. I must not drive during one.

      ## What helps besides tablets
      A dark room, the gel cap from the freezer and ginger tea for the nausea. Exercise makes it worse once it has begun.

      Five attacks came in the two days after an on-call week, which the neurologist calls a let-down pattern. She wants me to get up at the same hour on weekends.
    questions:
      - [plain, "What is my strongest migraine trigger?", Under six hours of sleep]
      - [paraphrase, "How can I tell that a bad headache is on its way?", constant yawning and a stiff neck]
  - title: Migraine medication
    domain: Health
    topics: [migraine, medication]
    body: |
      From the family doctor, November 2025.

      ## For an attack
      Take sumatriptan 50 mg at the first sign of pain, not during the aura. A second tablet is allowed after two hours if the first helped and the pain came back.

      ## For prevention
      Amitriptyline 10 mg at bedtime. It may take six weeks to show any effect, and a dry mouth is to be expected.

      ## Practical
      The prescription is at the pharmacy in the grocery store, with three repeats. My work plan pays eighty percent. I keep two tablets in my backpack and two in the bathroom cabinet.

      The doctor has sent a referral to a neurologist, but the wait is about seven months. Until then I should keep a diary of attacks, with sleep, meals and weather, and come back sooner if they get more frequent.
  - title: Neurologist visit, 2026-07-08
    domain: Health
    topics: [migraine, medication]
    corrects: Migraine medication
    body: |
      She read the diary and changed both drugs. The old attack tablet gave me a tight chest, and the old preventive left me groggy until noon.

      ## For an attack
      Take rizatriptan 10 mg, the dissolving wafer, as soon as the pain starts. Naproxen can be taken with it. Use it on no more than nine days a month, or it starts to cause rebound headaches.

      ## For prevention
      Candesartan 8 mg each morning, plus magnesium citrate with supper. It can make me dizzy on standing, so I am to check my blood pressure weekly at first, and have potassium and kidney function tested after a month.

      ## Other
      No scan is needed, since the examination was normal. Go to emergency for a sudden, explosive pain, weakness on one side or an aura longer than an hour.

      The follow-up is on 13 January, by video. If the migraine days have not halved by then, she will apply for the monthly injections.
    questions:
      - [correction, "What medication do I take for a migraine attack?", "rizatriptan 10 mg, the dissolving wafer"]
      - [plain, "When is my follow-up with the neurologist?", follow-up is on 13 January]
      - [typo, candesarten dosage, Candesartan 8 mg each morning]
  - title: Shoulder physio
    domain: Health
    topics: [injury, exercise]
    body: |
      The right shoulder began to ache in May, after I hand-fed 1,500 cards through the press in a weekend. The physiotherapist says it is rotator cuff tendinopathy, with no sign of a tear.

      ## Exercises, every other day
      | Exercise | Amount | Load |
      |---|---|---|
      | External rotation | 3 sets of 12 | green band |
      | Wall slides | 2 sets of 10 | none |
      | Side-lying raise | 3 sets of 8 | 2 kg |
      | Rows | 3 sets of 15 | blue band |

      Discomfort up to three out of ten is fine if it settles by the next morning.

      ## Until it is better
      - No overhead lifting, and no front crawl.
      - Print in stints of 40 minutes and change arms.
      - Sleep on the left side, hugging a pillow.
      - Take honey frames out one by one instead of lifting the whole box.

      My benefits cover $750 of physiotherapy a year, and a session costs $105. By August I could reach the top shelf again without wincing.
    questions:
      - [table, "Which band do I use for external rotation?", "3 sets of 12 | green band"]
      - [keywords, shoulder diagnosis, rotator cuff tendinopathy]
      - [long, "I have a big stack of cards to run this weekend and don't want to wreck my arm again, how long can I go between breaks?", Print in stints of 40 minutes]
  - title: Lab results and check-up, August 2026
    domain: Health
    topics: [tests]
    body: |
      Fasting sample taken on 11 August, discussed with the family doctor a week later.

      | Test | This year | Last year | Target |
      |---|---|---|---|
      | LDL cholesterol | 3.7 mmol/L | 4.1 | under 3.5 |
      | HbA1c | 5.4% | 5.5 | under 6.0 |
      | Ferritin | 21 µg/L | 44 | over 30 |
      | Potassium | 4.5 mmol/L | 4.2 | 3.5 to 5.0 |
      | Vitamin D | 62 nmol/L | 48 | over 50 |

      Blood pressure was 116 over 74, and kidney function is normal on the new tablets.

      ## Advice
      No statin for now, because my ten-year risk is low. Carry on with oats, legumes and cycling.

      The low ferritin probably comes from eating little meat at home. Take ferrous gluconate on alternate days, with orange juice and well away from tea. Retest in three months.

      My wife says that I snore and sometimes gasp, so the doctor ordered an overnight sleep study. I also had a tetanus booster, which is good for ten years.
    questions:
      - [table, "What was my LDL this year?", "LDL cholesterol | 3.7 mmol/L"]
      - [paraphrase, "How often should I have my iron supplement?", ferrous gluconate on alternate days]
      - [plain, "Why did the doctor order a sleep study?", I snore and sometimes gasp]
  - title: Letterpress price list 2025
    domain: Print shop
    topics: [pricing]
    body: |
      Prices for the first full year of the shop, before tax. I set them by looking at what two other studios charge and going a little lower.

      | Item | Quantity | Price |
      |---|---|---|
      | Wedding invitations, one colour | 100 | $420 |
      | Business cards | 200 | $160 |
      | Greeting card, retail | 1 | $6 |
      | Coasters | 50 | $70 |

      A second colour adds $90, since it means another plate and another pass through the press. Envelopes are included.

      ## Terms
      Custom orders need a deposit of one quarter, with the rest due on delivery. Turnaround is three weeks from the approved proof. Proofs are unlimited, and there is no charge for a rush if I can fit it in.

      Shops buy greeting cards at half of retail, with no minimum order. Delivery within the city is free.
  - title: Letterpress price list 2026
    domain: Print shop
    topics: [pricing]
    supersedes: Letterpress price list 2025
    body: |
      I timed every job last autumn and found that I was earning about eleven dollars an hour. These prices apply from 1 February, before tax.

      | Item | Quantity | Price |
      |---|---|---|
      | Wedding invitations, one colour | 100 | $640 |
      | Business cards | 200 | $235 |
      | Greeting card, retail | 1 | $7.50 |

      A second colour adds $150. Envelopes are charged at cost. Coasters are discontinued, because the pulpboard dust got into everything.

      ## Terms
      Custom orders need half up front, non-refundable once plates are made. Turnaround is five weeks from the approved proof. Two rounds of proofs are included. Anything needed in under three weeks carries a 35% surcharge.

      Shops still buy greeting cards at half of retail, but with a minimum of 48 cards, in sixes. I no longer do consignment, after the gift shop returned a box faded by its window.
    questions:
      - [correction, "What do I charge for 100 wedding invitations?", "one colour | 100 | $640"]
      - [paraphrase, "How much more does a customer pay for an urgent job?", carries a 35% surcharge]
      - [keywords, wholesale minimum greeting cards, "minimum of 48 cards, in sixes"]
  - title: Paper, plate and ink suppliers
    domain: Print shop
    topics: [suppliers]
    body: |
      ## Paper
      The house stock is 300 gsm cotton in pearl white, from the merchant in Montreal. It comes in 26 by 20 inch sheets and ships free over $400. The double-thick version is for business cards only, as it cracks when folded. Order fifteen percent over for setup and spoilage.

      ## Plates
      Photopolymer, type KF152, from the platemaker in Toronto. Files sent by noon on Monday arrive on Thursday. They want a PDF in pure black with the fonts outlined, and no line thinner than 0.35 pt. Ganging several jobs on a sheet saves about a third.

      ## Ink
      Rubber-based for nearly everything, as it stays open on the press overnight. Metallics come only oil-based and must be washed up at once.

      ## Envelopes
      I stopped ordering from the American mill after brokerage fees nearly doubled one invoice. The Montreal merchant has a matching A7, though only with a square flap.

      Since April all stock is stored in sealed bins on the upper shelves.
    questions:
      - [identifier, "KF152", from the platemaker in Toronto]
      - [plain, "Why did I stop ordering envelopes from the American mill?", brokerage fees nearly doubled one invoice]
      - [paraphrase, "How fine can a stroke be in the artwork I send off?", no line thinner than 0.35 pt]
  - title: Running the platen press
    domain: Print shop
    topics: [maintenance]
    body: |
      The press is a 1926 Chandler and Price 8x12 with a treadle, bought from a retired printer for $1,400. It weighs close to half a tonne, and it took three riggers to get it downstairs.

      ## Before each session
      Oil all the marked holes with non-detergent 30 weight. Lock the basement door so that our daughter cannot wander in while the flywheel is turning.

      ## Troubleshooting
      - Blurry, haloed letters mean that the rollers sit too low. Add a layer of tape to both rails.
      - Speckled solids: dampen the sheets the night before, rather than adding ink.
      - One corner prints light: put tissue under the packing there, and leave the platen bolts alone.
      - Stiff ink in winter: warm the room to 19 °C for an hour first.

      ## Afterwards
      Clean with vegetable oil and then odourless mineral spirits. Rags go in the red metal can. Never leave the rollers resting on the disc, or they develop flat spots; recovering the set cost $390.

      ## Setting up a job
      1. Ink the disc with a blob the size of a pea and let it spread before the base goes in.
      2. Set the gauge pins outside the area of the base. I have crushed two, and the dent still shows.
      3. Pull the first impression on scrap, with less packing than seems right, and build up a sheet at a time.
      4. Print the lighter colour first, and leave it a full day before the second.
      5. Keep the first good print beside the feed board and compare every twenty-fifth with it.

      Mixed colours print darker than the swatch book, because the film is thicker than in offset. Start from transparent white and add pigment a speck at a time. Write down the weights, as brides come back for matching thank-you cards.

      ## What it will not do
      Large solid areas come out mottled whatever I try, and a deep impression over more than a third of the chase risks cracking the casting. I send those jobs to the studio across the river, which has a cylinder press and sends me small ones in return.

      On a good day I manage about 450 impressions an hour. I decided against fitting a motor: with the treadle I can stop within one turn, and I would like to keep my fingers.
    questions:
      - [plain, "Why did I decide against a motor for the press?", I can stop within one turn]
      - [paraphrase, "Who do I pass work to when a design has big blocks of colour?", the studio across the river]
      - [keywords, mixed colours darker swatch, Start from transparent white and add pigment]
      - [paraphrase, "My type is coming out fuzzy, what is the fix?", Add a layer of tape to both rails]
      - [plain, "What oil does the press need?", non-detergent 30 weight]
      - [typo, trobleshooting speckeld solids, dampen the sheets the night before]
  - title: Meeting with the accountant, 2026-02-26
    domain: Print shop
    topics: [money, tax]
    body: |
      The shop took $19,400 in 2025 and cleared $6,900 after expenses.

      ## Her advice
      - Stay a sole proprietor. A corporation would cost more in filings than it could save at this size.
      - Register for HST once sales pass $30,000 over four consecutive quarters. Check the running total every quarter.
      - Move 43% of the profit into a separate account for income tax, since it sits on top of my salary.
      - The workshop is nine percent of the floor area, so claim that share of heat, power and mortgage interest.
      - The press and the guillotine are depreciated over several years, not expensed at once.

      ## Records
      Keep receipts for six years; scans are fine. Log the kilometres to markets on the day. Stop buying ink on the household credit card.

      My return is not due until mid-June, but any balance must be paid by 30 April. Her fee is $575, and she wants the spreadsheet by the first week of March.

      ## Questions that I brought
      Can I pay my wife for helping at markets? Yes, at what I would pay a stranger, with a timesheet and a real transfer. A round sum at the end of the year would not survive an audit.

      Is the ruined card stock deductible? It simply drops out of the closing inventory, so there is nothing separate to claim. Count the paper and the finished cards on 31 December and take photos of the shelves.

      What about the honey? A few jars sold to colleagues at less than they cost me is a hobby. It becomes income if I start putting it on the stall.

      ## Late payers
      The bookshop took 94 days to settle its last invoice. She says to print the terms on every invoice, send a reminder on day 31, and hold any new order until the old one is paid.

      If I owe more than $3,000 two years running, the government will start asking for quarterly instalments.
    questions:
      - [paraphrase, "Which stockist was slow to send me my money?", bookshop took 94 days to settle]
      - [plain, "Can I pay my wife for helping at markets?", with a timesheet and a real transfer]
      - [paraphrase, "Should I incorporate my side business?", Stay a sole proprietor]
      - [keywords, HST register threshold, "once sales pass $30,000"]
      - [long, "I'm clearing out the filing drawer and found a heap of old shop receipts, how long did the accountant say I have to hang on to them?", Keep receipts for six years]
  - title: Craft markets, what sold
    domain: Print shop
    topics: [sales]
    body: |
      | Market | Table fee | Takings | Again? |
      |---|---|---|---|
      | Holiday fair at the armoury | $340 | $2,870 | yes |
      | Spring makers' market | $120 | $760 | yes |
      | Riverside night market | $150 | $205 | no |
      | Wedding show | $690 | four orders | perhaps |

      The night market was outdoors, and the damp curled every card on the table.

      The card with the grumpy heron outsells everything else three to one. Sympathy cards sell steadily, and calendars do not move at all after the first week of December. Five cards for thirty dollars lifted the average sale by half.

      ## Packing list
      - Card reader and a charged power bank
      - A float of $150 in fives and coins
      - Tablecloth, risers, clamp lights and an extension cord
      - The insurance certificate
      - A plate and an uninked print for people to touch

      Applications for the holiday fair close on 15 August, and they want three photos of the stall.
    questions:
      - [table, "How much did I take at the spring makers' market?", "market | $120 | $760"]
      - [paraphrase, "Which of my designs is the most popular?", grumpy heron outsells everything else]
      - [keywords, holiday fair application deadline, close on 15 August]
  - title: Open an online shop
    domain: Print shop
    goal: Sell greeting cards from my own website by 1 November, starting with twenty designs, and stop paying marketplace commission.
    questions:
      - [plain, "How many designs will the online shop start with?", starting with twenty designs]
  - title: Hive inspections 2026
    domain: Bees
    topics: [beekeeping]
    body: |
      Two hives, at the back of my mother-in-law's orchard.

      ## 19 April
      Both came through the winter. The east hive covers seven frames and the west only four. Gave each a pollen patty.

      ## 24 May
      Queen cells all along the bottom bars in the east hive. Too late: they swarmed on the 27th, into the neighbour's spruce, and a club member took them away.

      ## 21 June
      The new east queen is laying well, and I marked her with a white dot. The west hive is bad-tempered and followed me to the car. Three stings, with only local swelling.

      ## 9 August
      Extracted 38 kg of honey, mostly basswood and clover, at 17.4% moisture. The club lends its extractor for two days at a time.

      ## For next year
      Split the strong colony by the second week of May. Requeen the west hive with gentler stock from the breeder. Put the electric fence up before the bears wake, as the farm down the road lost three colonies.
    questions:
      - [plain, "How much honey did I harvest this year?", Extracted 38 kg of honey]
      - [paraphrase, "What is my plan for the aggressive bees?", Requeen the west hive with gentler stock]
      - [keywords, queen marked colour, marked her with a white dot]
  - title: Mites and wintering the bees
    domain: Bees
    topics: [beekeeping]
    body: |
      ## Counting
      Do an alcohol wash on half a cup of nurse bees each month, after making sure that the queen is not among them. Treat at two mites per hundred in spring, or three in late summer. In August the east hive had one and the west had five.

      ## Treating
      Formic acid pads went on both hives on 16 August. They must not be used when the forecast is above 29 °C, which is how I killed a queen in my first year. Follow with oxalic acid in late November, when there is no brood. Wear the respirator and goggles.

      ## Feeding
      From mid-September give two parts sugar to one part water, until each hive weighs at least 55 kg. Stop when nights fall below ten degrees, because they cannot dry it.

      ## Closing up
      - Mouse guards on by Thanksgiving.
      - Black wraps and a foam board under the lid in early November.
      - Keep the upper entrance open, as damp kills more colonies than cold.
      - Tilt each hive slightly forward.

      ## Why the colony died in 2024
      I opened it in March to find a fist-sized cluster, dead, with full frames of honey on either side. I assumed that they had frozen. The provincial inspector found white specks in the brood cells and shrivelled wings, and said that it was mites: I had treated in October, after the winter bees were already damaged. That is why the August treatment is not negotiable, even if it means taking the honey off early.

      ## During the winter
      Do not open the hives. Visit after each heavy snowfall to clear the entrances, and lift the back of each box to judge its weight. If one feels light in February, lay a slab of fondant over the cluster on a calm day. Dead bees on the snow are normal and show that the rest are alive to carry them out.

      ## Equipment and paperwork
      Freeze empty comb for 48 hours before storing it, or wax moths will ruin it. Replace the two darkest frames in each box every spring. The apiary registration is free but must be renewed every January.
    questions:
      - [plain, "How do I keep wax moths out of stored comb?", Freeze empty comb for 48 hours]
      - [keywords, apiary registration renewed, must be renewed every January]
      - [keywords, varroa mites treat count, Treat at two mites per hundred in spring]
      - [paraphrase, "What syrup ratio do the colonies get in autumn?", two parts sugar to one part water]
      - [long, "It's supposed to be really hot all next week and I was about to put the formic pads on, is there a limit I should worry about?", when the forecast is above 29 °C]
  - title: The commuter bike
    domain: Hobbies
    topics: [cycling, maintenance]
    body: |
      A steel touring frame, 56 cm, dark green, bought second-hand. The ride to the office is 11 km along the canal, two days a week.

      ## Setup
      - Saddle height is 742 mm from the centre of the bottom bracket.
      - Summer tires are 38 mm, at 50 psi in front and 55 behind.
      - Studded tires go on at the first frost and run at 35 psi.
      - The fitter raised the bars by two centimetres, which cured the numb fingers.

      ## Service log
      | Date | Work | Odometer |
      |---|---|---|
      | March 2026 | new chain and cassette | 8,150 km |
      | June 2026 | rear wheel rebuilt | 9,020 km |
      | September 2026 | brake pads and cables | 9,900 km |

      Road salt ate the last chain in a single winter, so rinse it weekly and use wet lube. The creak that I blamed on the cranks for a month turned out to be a dry seatpost.

      The frame number is registered with the police, and the spare key for the lock is in my desk at work.
    questions:
      - [plain, "What is my saddle height?", 742 mm from the centre]
      - [table, "When was the rear wheel rebuilt?", "June 2026 | rear wheel rebuilt"]
      - [paraphrase, "What was making that annoying noise on my bicycle?", turned out to be a dry seatpost]
  - title: Choir, autumn term
    domain: Hobbies
    topics: [singing]
    body: |
      Rehearsals are on Monday from 7:15 to 9:30 in the church hall. I moved from second tenor to baritone this year, and no longer go home hoarse.

      ## Concert on 12 December
      - Fauré, Requiem. I keep coming in early in the Offertoire, so count the rests.
      - Rheinberger, Abendlied, from memory.
      - Three carols with the audience.

      The call is at four for a 7:30 start. Dress is all black with a burgundy tie, and no scent. Anyone who misses more than three rehearsals has to sing their part to the section leader first.

      ## Admin
      Dues are $190 a term, including the loan of scores. Mark them in soft pencil only. The practice recordings are in the members' folder.

      I have promised to print 250 programme covers at cost, and the conductor owes me the wording by mid-November. My turn to bring the snacks is 26 October.
    questions:
      - [paraphrase, "Which voice part do I sing these days?", moved from second tenor to baritone]
      - [plain, "What do I wear for the choir concert?", all black with a burgundy tie]
      - [keywords, choir dues, Dues are $190 a term]
  - title: Portugal trip, March 2026
    domain: Travel
    topics: [trips]
    body: |
      Ten days over the school break, the three of us. It came to $7,300 with flights.

      ## Lisbon, four nights
      The apartment in Alfama was charming, but up 74 steps and above a bar. Next time stay in Campo de Ourique, which is flat and quiet. Our daughter's favourite thing of the whole trip was the sea otters at the aquarium. The famous tram was not worth an hour in line.

      ## Évora, two nights
      We hired a car for this part only. The rental desk pushed its own cover hard, though the credit card already includes it. Take the toll transponder.

      ## Porto, three nights
      The train took under three hours and was half price booked a month ahead. The finest meal was grilled sea bream in Matosinhos, at a place with a charcoal grill on the pavement.

      ## Lessons
      The bread and olives on the table are not free. Apartments have next to no heating, so bring slippers. The flight home was five hours late, and the airline paid 600 euros each after I filled in its form twice.

      ## Day trips
      Sintra was the one bad day. We arrived at eleven with everyone else, stood in the rain for the bus and missed our timed entry to the palace. The garden with the spiral well and the tunnels rescued the afternoon. Another time I would sleep there and start early.

      From Évora we drove to a cork farm, where the owner took us round in an old jeep. The stone circle nearby is free, but the dirt road is rough on a small car.

      ## For the shop
      In Porto I found a working print shop that let me look through its cases, and came away with a set of wooden numerals for 45 euros. They are a hair taller than our type, so they need sanding from the back. The blue tile patterns could make a good series of cards; the photos are in the shared album.

      ## Practical
      An eSIM with 10 GB was plenty for the two of us. Cash machines attached to banks charged nothing, unlike the free-standing ones in tourist streets. Our daughter was carsick on the mountain roads, and the pharmacist's chewable tablets worked within half an hour. Restaurants rarely open before half past seven, so we made lunch the main meal.
    questions:
      - [paraphrase, "What souvenir did I bring back for my letterpress work?", set of wooden numerals for 45 euros]
      - [plain, "What went wrong in Sintra?", missed our timed entry to the palace]
      - [plain, "Where should we stay next time in Lisbon?", stay in Campo de Ourique]
      - [paraphrase, "Did we get any compensation for the delayed plane?", airline paid 600 euros each]
      - [long, "My daughter has to write a paragraph for class about our Portugal holiday, can you remind me what she enjoyed the most there?", the sea otters at the aquarium]
  - title: Booking travel for me
    domain: Travel
    topics: [preferences]
    body: |
      ## Flights
      An aisle seat, ahead of the wing. Avoid overnight flights where a daytime one exists, since a lost night nearly always costs me a migraine. Allow at least 90 minutes for a connection, and two hours in Toronto. Carry-on only for anything under a week.

      For Montreal or Toronto I would rather take the train and work on the way.

      ## Hotels
      A high floor away from the elevator, with blackout curtains and a window that opens. Walking distance matters more than stars. I will pay a little more for free cancellation.

      ## Work trips
      Book through the company portal. Meals are covered up to $85 a day, and claims must be in within thirty days, with itemized receipts.

      ## Documents
      My passport runs out in May 2029, but our daughter's expires in February 2027 and needs renewing before any spring trip. When only one of us takes her across a border, carry a signed consent letter from the other.
    questions:
      - [paraphrase, "Where do I like to sit on a plane?", "An aisle seat, ahead of the wing"]
      - [plain, "When does my daughter's passport expire?", expires in February 2027]
      - [keywords, work trip meals per diem, covered up to $85 a day]
  - title: Canoe trip in Algonquin, July 2026
    domain: Travel
    topics: [trips, camping]
    body: |
      Three nights with my brother and our daughter, her first time in the backcountry. Permits open five months ahead at seven in the morning, and the good lakes are gone within minutes.

      ## Route
      In at Rock Lake, two nights on Pen Lake and one on the way back. The longest portage was 375 metres, which my brother carried because of my shoulder. The site on the point with the sandy landing had enough breeze to keep the mosquitoes off.

      ## Gear
      - The outfitter's 17-foot Kevlar canoe was $62 a day, and worth it.
      - The gravity filter clogged on the second day. Bring purification tablets as a backup.
      - My sleeping pad has a slow leak near the valve.
      - One 30-litre barrel held all the food.

      ## Next time
      Be off the big lake by noon, before the wind gets up. Pack twice the hot chocolate and half the clothes. There is no phone signal past the access point, so rent the satellite messenger again.

      We saw a cow moose and her calf at dawn on the last day.
    questions:
      - [plain, "When do Algonquin permits open?", five months ahead at seven in the morning]
      - [paraphrase, "Which piece of camping kit needs patching?", sleeping pad has a slow leak]
      - [typo, algonqin canoo outfiter, Kevlar canoe was $62 a day]
  - title: Talk for the database conference
    domain: Work
    topics: [postgres, career]
    body: |
      Accepted for the Vancouver conference, on 28 October at 2:20 pm. The slot is 25 minutes plus five for questions. Working title: The Index That Stopped the Trucks.

      ## Outline
      1. The morning of the outage, told from the warehouse floor.
      2. How the lock queue works, and why a short statement can wait behind a long one.
      3. Timeouts, retries and the linter.
      4. Moving a huge table to partitions with nobody noticing.

      ## Constraints
      The communications team must see the slides two weeks before. I may not name merchants or show revenue, but parcel counts are fine.

      ## From the dry run
      It ran to 33 minutes. The staff engineer said to cut the live demo and use a recording. The code samples could not be read from the back, so nothing under 28 point. I speed up when nervous; pause after each diagram.

      The organizers pay for two hotel nights, and the flight comes out of my learning budget.
    questions:
      - [plain, "How long is my conference talk slot?", 25 minutes plus five for questions]
      - [paraphrase, "What must I keep confidential in my presentation?", may not name merchants or show revenue]
      - [long, "I'm finally sitting down to tighten the slides tonight, so what did people suggest I should drop after the practice run went over?", cut the live demo and use a recording]
  - title: Besuch im Hamburger Büro
    domain: Work
    topics: [trips]
    body: |
      Vom 8. bis 12. Juni war ich beim Team in Hamburg, um die Anbindung der deutschen Paketdienste zu besprechen.

      ## Vor Ort
      Das Büro liegt in Altona, im vierten Stock über einer Bäckerei. Den Besucherausweis bekommt man beim Pförtner im Hinterhof, aber erst ab acht Uhr. Vom Flughafen braucht die S-Bahn etwa vierzig Minuten.

      Das Hotel am Bahnhof war wegen der Güterzüge viel zu laut. Beim nächsten Mal nehme ich die kleine Pension in Ottensen, die mir die Teamleiterin empfohlen hat.

      ## Ergebnisse
      - Straße und Hausnummer werden künftig in getrennten Feldern gespeichert.
      - Empfängerdaten dürfen nur im Rechenzentrum in Frankfurt liegen.
      - Die gemeinsame Besprechung findet jeden zweiten Donnerstag um 15 Uhr deutscher Zeit statt.

      Die Kantine nimmt keine Kreditkarten, also Bargeld einstecken. Die Kollegen wünschen sich als Mitbringsel wieder Ahornsirup.
    questions:
      - [language, "Wo bekomme ich in Hamburg den Besucherausweis?", beim Pförtner im Hinterhof]
      - [language, "Wo wollte ich bei der nächsten Dienstreise übernachten?", die kleine Pension in Ottensen]
      - [language, Empfängerdaten Speicherort, nur im Rechenzentrum in Frankfurt]
  - title: Taller de grabado en Oaxaca
    domain: Travel
    topics: [trips, printing]
    body: |
      Me apunté a un taller de grabado en linóleo en Oaxaca, del 8 al 13 de febrero de 2027. Las clases son de nueve a dos, en un grupo de seis personas.

      ## Pagos
      El curso cuesta 7.800 pesos, con materiales incluidos. Ya pagué un anticipo de dos mil por transferencia; el resto se entrega en efectivo el primer día. Si cancelo con un mes de antelación, me devuelven todo.

      ## Qué llevar
      - Tres bocetos de tamaño carta y un delantal.
      - Mis propias gubias, siempre en la maleta facturada.
      - Un tubo de cartón para traer las estampas.

      ## Alojamiento
      La maestra alquila una habitación con desayuno en el barrio de Jalatlaco, a diez minutos a pie del taller. Tengo que confirmarle antes de Navidad.

      El sábado quiero visitar la fábrica de papel hecho a mano de San Agustín Etla y preguntar si hacen envíos a Canadá.
    questions:
      - [language, "¿Cuánto cuesta el taller de grabado?", "7.800 pesos, con materiales incluidos"]
      - [language, "¿Dónde voy a dormir durante el curso en México?", habitación con desayuno en el barrio de Jalatlaco]
      - [language, "cancelar curso reembolso", "con un mes de antelación, me devuelven todo"]
  - title: 和紙の仕入れメモ
    domain: Print shop
    topics: [suppliers]
    body: |
      福井県の越前和紙の工房から、特別な招待状に使う紙を直接仕入れている。担当は工房の二代目で、連絡は日本語のメールのみ。返事にはだいたい三日ほどかかる。

      ## 注文の条件
      - 最低注文数は二百枚で、はがき判の耳付きは一枚九十円。
      - 手漉きなので、注文から発送まで約六週間かかる。年末は年賀状の仕事で混むため、十月までに頼むこと。
      - 支払いは銀行振込の前払いで、手数料はこちらが負担する。
      - 船便は湿気で紙が波打ったことがあるので、必ず航空便を指定する。

      ## 試し刷りの結果
      楮の厚口は圧をかけても破れず、凹みがきれいに出た。三椏は表面がなめらかで細い文字に向いているが、値段は倍近い。雁皮は薄すぎて活版には使えなかった。

      インキが乾くまで丸二日かかるので、刷った紙は重ねずに棚に並べておく。耳付きの紙は端がそろわず見当が合わせにくいため、二色刷りの注文は受けないことにした。刷る前に柔らかい刷毛で表面の繊維を払うと、版が汚れにくい。

      ## 保管
      直射日光を避け、桐の箱に入れて二階の押し入れに置く。地下の作業場には、その日に使う分だけを持って下りる。届いた包みはすぐに開けず、一晩部屋の温度になじませる。

      ## 今後の予定
      来年の秋に日本へ行けたら、工房を見学させてもらう約束をしている。見学は平日の午前中だけで、二週間前までに連絡が必要。お土産には、うちの蜂蜜と、この紙で刷ったカードを持っていくつもり。

      店のロゴの透かしを入れる相談もしたが、型代が四万円かかるとのことで、今年は見送った。招待状の注文が年に十件を超えたら、もう一度考える。次の注文では、薄い藍色の見本も一緒に送ってもらう。
    questions:
      - [language, "和紙は最低何枚から注文できますか？", 最低注文数は二百枚]
      - [language, "和紙はどこにしまっておけばいい？", 桐の箱に入れて二階の押し入れに置く]
  - title: Бабушкины сырники и квашеная капуста
    domain: Family
    topics: [food]
    body: |
      Записано со слов тёти по телефону, в январе. Бабушка всё делала на глаз, так что количества я подбирал сам.

      ## Сырники
      На полкило творога нужно одно яйцо, ложка сахара и три ложки муки. Если творог влажный, его надо оставить на ночь под прессом, иначе всё расползётся. Жарить на среднем огне по четыре минуты с каждой стороны, потом подержать под крышкой.

      Настоящий творог продаётся в польском магазине возле вокзала, привоз по четвергам. Рикотта не годится. Дочка ест только без изюма, со сметаной и нашим мёдом.

      ## Квашеная капуста
      Класть двадцать граммов соли на килограмм капусты и одну морковь на кочан. Соль брать крупную, без йода. Держать три дня на кухне, утром и вечером протыкать до дна деревянной палочкой, затем убрать в холод.

      Первая партия вышла мягкой, потому что банка стояла у батареи. Тётя советует брать только поздние сорта.
    questions:
      - [language, "Где купить творог для сырников?", в польском магазине возле вокзала]
      - [language, "Сколько соли нужно, чтобы заквасить капусту?", двадцать граммов соли на килограмм]

# Nothing above answers these or bears on them, so the right reply is an empty one.
unrelated:
  # General knowledge
  - What is the deepest trench in the Pacific Ocean?
  - Who was the first emperor of China?
  - How do volcanoes form?
  - What is the atomic number of tungsten?
  - Why does Saturn have rings?
  - Who wrote One Hundred Years of Solitude?
  - How does a knight move in chess?
  - What language is spoken in Suriname?
  - When did the Ottoman Empire end?
  - How do octopuses camouflage themselves?
  - What is the Riemann hypothesis?
  - Which country has the most pyramids?
  - How does the offside rule work in soccer?
  - What started the War of the Roses?
  - Who discovered radioactivity?
  - What is the difference between a stalactite and a stalagmite?
  - How far away is the Andromeda galaxy?
  - Why are flamingos pink?
  - What did the Stoics believe?
  - Who directed Seven Samurai?
  - How were the statues on Rapa Nui moved?
  - What is the population of Nigeria?
  - How does a nuclear submarine produce oxygen?
  - Who is the Norse god of mischief?
  - What causes the northern lights?
  - When did the woolly mammoth go extinct?
  - How is the pope elected?
  - What is iambic pentameter?
  - Which element makes fireworks crimson?
  - How was the Rosetta Stone deciphered?
  - What is the tallest mountain in Antarctica?
  - How do sumo wrestlers get ranked?
  - What was the Silk Road?
  - Why do tectonic plates drift?
  - Can you explain how natural selection shaped the neck of the giraffe?
  # Personal, on subjects that the notes never touch
  - What time is my haircut?
  - How often should I water the bonsai?
  - What price did I get for my old guitar?
  - Who was the best man at my cousin's ceremony?
  - What is my cat called?
  - When is the dog due at the groomer?
  - What is my golf handicap?
  - Which podcasts do I subscribe to?
  - What is my ring size?
  - Where did I put the telescope eyepieces?
  - Which novel is my book group discussing?
  - What colour belt do I have in judo?
  - When was I summoned for jury duty?
  - What does my tattoo mean?
  - Who is on my fantasy hockey team?
  - What level is my Dungeons and Dragons character?
  - Which knitting pattern was I using for the scarf?
  - What is my horoscope sign?
  - How much is my stamp collection worth?
  - Which candidate did I vote for in the last election?
  - Where is my motorcycle stored?
  - What was my high score at bowling?
  - Which episode of the detective series did I stop at?
  - When does my scuba qualification lapse?
  - What was my nickname at university?
  # Bare keywords
  - medieval siege catapult
  - origami crane folding
  - pulsar magnetosphere
  - tango lessons partner
  - hamster cage bedding
  - Aztec mythology serpent
  - ski boots size
  - lottery numbers jackpot
  - saxophone reed strength
  - coral reef bleaching
  - crossword anagram clues
  - horse dressage bridle
  # Other languages
  - Wie viele Beine hat ein Tausendfüßler?
  - Wann habe ich meinen Angelschein gemacht?
  - ¿Quién escribió el Quijote?
  - ¿Cómo se llama mi tortuga?
  - 恐竜はなぜ絶滅したのですか？
  - Какое расстояние от Земли до Луны?
  - Где лежат мои коньки?
  - Quelle est la capitale de la Bolivie ?

"""Time 10,000 bound conversions and, given a model, count its right weather calls on 20 made-up records.

    python -m benchmarks.enrich [--host URL --model NAME]

The web services are loopback stand-ins, so nothing leaves the machine.
"""

import argparse
import datetime as dt
import random
import time

from benchmarks.services import Scripted, Services, place
from pipeline.enrich import Enricher
from pipeline.enrich.tools import MemoryCache
from pipeline.llm import connect
from pipeline.read import from_text
from pipeline.schema import load_schema

# The sender's town, and the top of its document. The first line is the sender. Half also print a customer's town.
RECORDS = [
    ("Kassel", "Brandt Papier GmbH|Lindenweg 4|34117 Kassel|Rechnung Nr. 2291"),
    ("Leeds", "Northgate Tools Ltd|18 Canal Road|Leeds LS12 2AA|INVOICE|Bill to: Fenwick Farms, 2 Mill Lane, York"),
    ("Nantes", "Atelier Bleu SARL|12 rue des Halles|44000 Nantes|Facture F-118"),
    ("Austin", "Bluebonnet Print LLC|410 Pecan St, Austin, TX 78701|Invoice 5521|Bill to|Ridge Dental|Denver, CO"),
    ("Utrecht", "De Fietsenmaker B.V.|Oudegracht 77, 3511 AD Utrecht|Factuur 2024-031"),
    ("München", "Isar Elektro AG|Talstraße 9 · 80331 München|An: Weber Bau KG|Hafenstraße 2|20457 Hamburg|Rechnung"),
    ("Ipoh", "KEDAI RUNCIT MAJU|NO 5, JALAN BESAR|30000 IPOH, PERAK|TEL 05-000 0000|CASH BILL"),
    ("Torino", "Officina Verdi S.r.l.|Via Roma 31|10121 Torino (TO)|Fattura 88|Cliente: Bar Sole, Via Po 3, Genova"),
    ("Sevilla", "Aceites del Sur S.L.|Calle Feria 20|41003 Sevilla|España|Factura A-77"),
    ("Toronto", "Maple Cloud Inc.|200 Bay Street|Toronto, ON M5J 2J2|Sold to: Prairie Seeds|Regina, SK"),
    ("San Diego", "Harbor Coffee|88 Ocean Ave|San Diego, CA 92101|Order 14|2 Latte  9.00"),
    ("Brno", "Dřevo Morava s.r.o.|Dlouhá 15|602 00 Brno|Faktura 240012|Odběratel: Stavby Plus, Praha"),
    ("Porto", "Livraria Ribeira Lda|Rua das Flores 40|4050-262 Porto|Fatura FT 1/33"),
    ("Bristol", "London Bagel Company|7 Park Street|Bristol BS1 5NF|Deliver to: Oak School, Bath"),
    ("Perth", "Swan Plumbing Pty Ltd|TAX INVOICE|Unit 3, 50 Hay St|Perth WA 6000"),
    ("Graz", "Alpen Druck GmbH|Kunde: Hotel Post, Linz|Rechnung 410|Alpen Druck GmbH, Murgasse 1, 8010 Graz"),
    ("Pune", "Deccan Office Supplies|Shop 12, FC Road|Pune 411004, Maharashtra|Tax Invoice"),
    ("Lille", "Menuiserie du Nord|3 place Rihour, 59000 Lille|Client : Café Central|69002 Lyon|Facture 902"),
    ("Cape Town", "Table Bay Couriers|14 Long Street|Cape Town 8001|Invoice TB-310"),
    ("Malmö", "Skåne Kontor AB|Storgatan 8|211 42 Malmö|Faktura 1187|Kund: Nord Design, Uppsala"),
]


def conversions(services: Services, count: int = 10_000) -> None:
    chance, first = random.Random(0), dt.date(2015, 1, 1)
    records = [
        {
            "total": f"{chance.uniform(1, 99_999):.2f}",
            "currency": chance.choice(["USD", "GBP", "JPY", "CHF", "PLN", "MYR"]),
            "issue_date": str(first + dt.timedelta(days=chance.randrange(3650))),
        }
        for _ in range(count)
    ]
    settings, wall, cpu = services.settings("currency"), time.perf_counter(), time.process_time()
    enricher = Enricher(load_schema("invoice"), settings, Scripted(), MemoryCache())  # A model with no answers.
    filled = sum(not enricher.enrich(fields, None).problems for fields in records)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{filled} of {count} converted in {wall:.2f} s ({cpu:.2f} s of CPU), loading the rates included")


def weather_calls(services: Services, host: str, name: str) -> None:
    # Customers' towns exist too, so that choosing one gives a wrong row rather than an error.
    others = ["York", "Denver", "Hamburg", "Genova", "Regina", "Praha", "London", "Bath", "Linz", "Lyon", "Uppsala"]
    for town in [*(town for town, _ in RECORDS), *others]:
        services.places[town] = services.places[town.upper()] = [place(town)]
    settings, right, at_once, wrong = services.settings("weather", host=[host], model=name), 0, 0, 0
    started = time.perf_counter()
    with connect(settings) as model:
        enricher = Enricher(load_schema("invoice"), settings, model, MemoryCache())
        for town, top in RECORDS:
            lines = top.split("|")
            result = enricher.enrich({"seller_name": lines[0], "issue_date": "2024-03-08"}, from_text("\n".join(lines)))
            *calls, end = result.trace
            found = result.columns["weather_place"]
            right += found == town
            at_once += found == town and end["turns"] == 1
            wrong += found not in (town, None)
            print(f"{town:10} {found or '-':10} {end['stop']:12}", *(call["arguments"] for call in calls), flush=True)
    print(f"{right} of {len(RECORDS)} right ({at_once} in the first turn), {wrong} wrong, the rest empty")
    print(f"{(time.perf_counter() - started) / len(RECORDS):.1f} s a record")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host")
    parser.add_argument("--model")
    options = parser.parse_args()
    if bool(options.host) != bool(options.model):
        parser.error("Give both --host and --model, or neither.")
    with Services() as running:
        conversions(running)
        if options.model:
            weather_calls(running, options.host, options.model)

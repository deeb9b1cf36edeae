BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    schema TEXT NOT NULL,
    id TEXT NOT NULL,
    UNIQUE (id, schema)
);
INSERT INTO "changes" VALUES(3,'bill','c7e4c86fa60b7cf8');
INSERT INTO "changes" VALUES(6,'bill','d558f85cd5768679');
INSERT INTO "changes" VALUES(7,'note','dd67c2b506d6ecc9');
INSERT INTO "changes" VALUES(8,'note','f4447e2add9ba323');
INSERT INTO "changes" VALUES(9,'note','fe57dd1ba3e37657');
CREATE TABLE contents (hash TEXT PRIMARY KEY, failed_with TEXT) WITHOUT ROWID;
INSERT INTO "contents" VALUES('2fe50a812b530b1e44cfc56c9087ffe60d5a753fedaeae75b37830074b9ae3dd',NULL);
INSERT INTO "contents" VALUES('3456483155509f016a3e248a4d3688bca199303f4a04918147d3ebbfb5f23383',NULL);
INSERT INTO "contents" VALUES('416e25643093ed3747a77e00ba621a1ad161554ed3094eeb49f6f3e3cddbb00e',NULL);
INSERT INTO "contents" VALUES('55f31af115f8f706fab95ccba7aef03abca56f4996511dcea3433373c751b82e',NULL);
INSERT INTO "contents" VALUES('72469b3542f6f78dc34c9e8c36b00584258189b5fef90b110f87eddd317a2845',NULL);
INSERT INTO "contents" VALUES('8d4f1dbf5a508349c3a3e5f4bf83cbf682b6e773bbfe76776f321878c3b1c2c2',NULL);
INSERT INTO "contents" VALUES('990f9dccd215e500e78c961600adb8fc8f22b3f90e379d4f1420573341de51a6',NULL);
INSERT INTO "contents" VALUES('e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855','45b5fe91e906827b');
INSERT INTO "contents" VALUES('fe6889728b7269f6f9f5fce93c9e15980d2b9c30d884b434d2de40bc6c50a314',NULL);
CREATE TABLE details (
    n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    evidence TEXT NOT NULL,
    notes TEXT NOT NULL,
    trace TEXT
);
INSERT INTO "details" VALUES(1,'{"number":{"page":1,"box":[0.1125,0.05,0.1875,0.0667],"text":"B-0001","by":["labels"]},"day":{"page":1,"box":[0.075,0.0667,0.2375,0.0833],"text":"17 April 2024","by":["labels"]},"net":{"page":1,"box":[0.0625,0.1,0.1375,0.1167],"text":"105.00","by":["labels","sums"]},"tax":{"page":1,"box":[0.0625,0.1167,0.125,0.1333],"text":"21.00","by":["labels","sums"]},"total":{"page":1,"box":[0.0875,0.1333,0.1625,0.15],"text":"126.00","by":["labels","sums"]},"seller":{"page":1,"box":[0.1,0.0333,0.225,0.05],"text":"Acme Paper","by":["labels"]},"currency":{"page":1,"box":[0.175,0.1333,0.2125,0.15],"text":"USD","by":["page"]}}','{"schema":"4beebbe6d0012a49"}','[{"lookup":"currency","tool":"convert_currency","arguments":"{}","well_formed":true,"succeeded":true,"used":true,"fault":null,"cached":false,"reply":"{\"total_converted\":\"126.00\",\"converted_to\":\"USD\",\"rate\":\"1\",\"rate_date\":\"2024-04-17\",\"rate_source\":\"same currency\"}"},{"lookup":"currency","stop":"done","reason":"","turns":0}]');
INSERT INTO "details" VALUES(2,'{"number":{"page":1,"box":[0.1125,0.05,0.1875,0.0667],"text":"B-0003","by":["labels"]},"day":{"page":1,"box":[0.075,0.0667,0.2375,0.0833],"text":"17 April 2024","by":["labels"]},"net":{"page":1,"box":[0.0625,0.1,0.1375,0.1167],"text":"115.00","by":["labels"]},"tax":{"page":1,"box":[0.0625,0.1167,0.125,0.1333],"text":"23.00","by":["labels"]},"total":{"page":null,"box":null,"text":null,"by":["person"]},"seller":{"page":1,"box":[0.1,0.0333,0.225,0.05],"text":"Acme Paper","by":["labels"]},"currency":{"page":1,"box":[0.175,0.1333,0.2125,0.15],"text":"USD","by":["page"]}}','{"schema":"4beebbe6d0012a49","doubts":[],"raw":{}}','[{"lookup":"currency","tool":"convert_currency","arguments":"{}","well_formed":true,"succeeded":true,"used":true,"fault":null,"cached":false,"reply":"{\"total_converted\":\"138.00\",\"converted_to\":\"USD\",\"rate\":\"1\",\"rate_date\":\"2024-04-17\",\"rate_source\":\"same currency\"}"},{"lookup":"currency","stop":"done","reason":"","turns":0}]');
INSERT INTO "details" VALUES(3,'{}','{}',NULL);
INSERT INTO "details" VALUES(4,'{}','{}',NULL);
INSERT INTO "details" VALUES(5,'{"number":{"page":1,"box":[0.1125,0.05,0.1875,0.0667],"text":"B-0002","by":["labels"]},"day":{"page":1,"box":[0.075,0.0667,0.2375,0.0833],"text":"17 April 2024","by":["labels"]},"net":{"page":1,"box":[0.0625,0.1,0.1375,0.1167],"text":"110.00","by":["labels"]},"tax":{"page":1,"box":[0.0625,0.1167,0.125,0.1333],"text":"22.00","by":["labels"]},"total":{"page":1,"box":[0.0875,0.1333,0.1625,0.15],"text":"999.00","by":["labels"]},"seller":{"page":1,"box":[0.1,0.0333,0.225,0.05],"text":"Acme Paper","by":["labels"]},"currency":{"page":1,"box":[0.175,0.1333,0.2125,0.15],"text":"USD","by":["page"]}}','{"schema":"4beebbe6d0012a49"}',NULL);
INSERT INTO "details" VALUES(6,'{"number":{"page":1,"box":[0.1125,0.05,0.1875,0.0667],"text":"B-0001","by":["labels"]},"day":{"page":1,"box":[0.075,0.0667,0.2375,0.0833],"text":"17 April 2024","by":["labels"]},"net":{"page":1,"box":[0.0625,0.1,0.1375,0.1167],"text":"105.00","by":["labels","sums"]},"tax":{"page":1,"box":[0.0625,0.1167,0.125,0.1333],"text":"21.00","by":["labels","sums"]},"total":{"page":1,"box":[0.0875,0.1333,0.1625,0.15],"text":"126.00","by":["labels","sums"]},"seller":{"page":1,"box":[0.1,0.0333,0.225,0.05],"text":"Acme Paper","by":["labels"]},"currency":{"page":1,"box":[0.175,0.1333,0.2125,0.15],"text":"USD","by":["page"]}}','{"schema":"4beebbe6d0012a49"}',NULL);
INSERT INTO "details" VALUES(7,'{"colour":{"page":1,"box":[0.2,0.0833,0.2375,0.1],"text":"red","by":["layout"]}}','{"schema":"3a6e91199e8f2306","replayed":["colour"],"answers":{"first colour e7b5da4b":["red",1.0]},"basis":3878336198}',NULL);
INSERT INTO "details" VALUES(8,'{"colour":{"page":1,"box":[0.2,0.0833,0.2375,0.1],"text":"red","by":["model"]}}','{"schema":"3a6e91199e8f2306","answers":{"first colour e7b5da4b":["red",1.0]},"basis":2418902608}',NULL);
INSERT INTO "details" VALUES(9,'{"colour":{"page":1,"box":[0.2,0.0833,0.2375,0.1],"text":"red","by":["layout"]}}','{"schema":"3a6e91199e8f2306","replayed":["colour"],"counted":1}',NULL);
CREATE TABLE documents (n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, data BLOB NOT NULL);
INSERT INTO "documents" VALUES(1,X'785E4D8FCD0A83300C805F2578CEA4A9F3076F8AE731D09D4A0F327A10BA29D2838FBFA455587AE84FBE7C498D3184597047C850E50A8D3159BF78CF375EA5E240AAAAAAB69673D9E8BC777B0BDDFBE3E0396F6E17B09040AD054F358916117CD716FA1BBF91A0A7B1A9F980ECBDC4C31C5C0B5443B7ED8B07ADF45DF048A02E22DE489B647EB8C0B42A73A50423E9C95BE2E86FE0693E5AD0747131839426A53877124E6B983D2B75C528BCC6216ACF8F451EE9FC99950A6B7FAD184B57');
INSERT INTO "documents" VALUES(2,X'785E4D8F3B0AC3300C40AF2232ABC1729A9FB794CEA59074321E42F110709B103CF4F895EC142A0FFEE8E949B6D61216D17F6281AA5468AD2D2E4B087CE3552B0EA4A6695AE738578C3E04BF1B189E2F0FF779F3BB8095046A2D78AEC9B488E0BD1AB89CF8AD12F430762D1F90BD3FF1758EDE00B5306CFB12402B7D163C11A8AB8477D2269B6F3E324D75A99460243D79CB1CFD0D3CCD1F03BAFA7129839427A53477164E6B9C8381BEEF1985C7784DDAE36389473A7EE6A4C2B92FB2D44B6E');
INSERT INTO "documents" VALUES(4,X'785E258DB10AC3300C447F4578164126C4C92774E9D64D787089490CAA5DA84CFAF9B5DDD3A4BBE31D335B341ABF6A9026426636F7906B90F6B75B172242EB9C5BBD6FA9B915D941CF08CFAA5A32ECE5CA50B32619AE84D71BD20724E9D40973172E73E76067D11FF3386306890A49E128A33A52B4DBA8B6C1BED884ECFD0F99912EB5');
INSERT INTO "documents" VALUES(5,X'785E4D8F4D0BC2300C86FF4AD8394A137573BD6DEC2CC2E6A9F430A407A17E307AD8CF376927981E9A364FDEBC71CE115629ACA942B337E89CABFA478CF29273321248755D37DE4BAD1A438C61B1D0DD9F01AEF3272C0A1E349059F1D253681582D7DB42BF933F5674533C3792A0E8FE848739050BD440F7591E11D8F051F14C201F327ED63145F91292D0248E8D62A433E52A1CFD199EE6D502F38FCB15A4E294B2EF2238BDD31C2DB46D2B28DCC621CB6E8B651E69DBCC6B87F75FAF454B67');
INSERT INTO "documents" VALUES(6,X'785E4D8FCD0EC2200C805FA5D9B92E14DD4F7673F16C8CD313E1B0288725B82D0B071FDF1636333800EDC7D7D618439805F70D19AA5CA131266B07EFF9C5BB50BC90CAB2ACACE55CD639EFDDD2C0F9F57170EB67B7087894855A0B9EFE245A44304E0DB4078E91A0ABB1AEF882ECDDC4973EB806A882F3BC0C1EB4D227C12381FA18F15ACA24F3D505A655912B2518494D3E1247BB861FFDB7014D1B173348A9538A7D27E1630ABD67A52E1985677789DA75B0C823ED26BBBBCF30BED3F429FEEF611DCA8AD7DA1F8DB254D4');
INSERT INTO "documents" VALUES(7,X'785E458F410BC2300C85FF4AD83948BBE126BB0A1EF4A0E0B1F4305D60455D8BADA8FFDE2673DA1E022F5FDEE319633416895EA940B550688C290E9D1B131C071FB296BF2E974AE551D775636D468AAD3F411C88F868D2510B8515BF095A3F62F237BAC3D9873783B2CBB8806CA926704714200D2E42BC3AC99425EA4672B3FD9CBB0F34821FE14974E9BB776456D658F285C2D53F7EE34617871602B7A11EEED4332E0496157BA396AB5FA716B2209526B7797C9B5B06ADFD00629F508D');
INSERT INTO "documents" VALUES(8,X'785E458F410BC2300C85FF4AD83948BBE126BB0A1EF4A0E0B1F4305D60455D8BADA8FFDE2673DA1E02795FDEE319633416895EA940B550688C290E9D1B131C071FF22E7F5D2E95CAA3AEEBC6DA8C145B7F823810F1D1B4472D1456FC2668FD88C9DFE80E671FDE0C8A967101D9524DE08E28401A5C847875922922EA4672B3FD9CBB0F34821FE14974E9BB776456642CF942E1EA1FBF71A38B430B81DB500F77EA191702CB8ABD51CBD5AF530B5A69A934B9CDE3DBDC3268ED0762C1508E');
INSERT INTO "documents" VALUES(9,X'785E458F410BC2300C85FF4AD83948BBE126BB0A1EF4A0E0B1F4305D60455D8BADA8FFDE2673DA1E02795FDEE319633416895EA940B550688C290E9D1B131C071FF22E7F5D2E95CAA3AEEBC6DA8C145B7F823810F1D1B4472D1456FC2668FD88C9DFE80E671FDE0C8A967101D9524DE08E28401A5C847875922922EA4672B3FD9CBB0F34821FE14974E9BB776456642CF942E1EA1FBF71A38B430B81DB500F77EA191702CB8ABD51CBD5AF530B5A955269729BC7B7B965D0DA0F62E3508F');
CREATE TABLE edits (
    n INTEGER PRIMARY KEY,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    changes TEXT NOT NULL,
    before TEXT
);
INSERT INTO "edits" VALUES(1,'d558f85cd5768679','2027-01-02T10:21:18+00:00','tester','correct','{"total":["999.00","138.00"]}','{"schema":"bill","version":"4beebbe6d0012a49","verdict":"review","rejected":0,"not_duplicate":0,"key":"253e9d7bde52965f","whole_key":"1cc709391acfde03","fixed":{},"reading":{"fields":{"number":"B-0003","seller":"Acme Paper","day":"2024-04-17","currency":"USD","net":"115.00","tax":"23.00","total":"999.00"},"evidence":{"number":{"page":1,"box":[0.1125,0.05,0.1875,0.0667],"text":"B-0003","by":["labels"]},"day":{"page":1,"box":[0.075,0.0667,0.2375,0.0833],"text":"17 April 2024","by":["labels"]},"net":{"page":1,"box":[0.0625,0.1,0.1375,0.1167],"text":"115.00","by":["labels"]},"tax":{"page":1,"box":[0.0625,0.1167,0.125,0.1333],"text":"23.00","by":["labels"]},"total":{"page":1,"box":[0.0875,0.1333,0.1625,0.15],"text":"999.00","by":["labels"]},"seller":{"page":1,"box":[0.1,0.0333,0.225,0.05],"text":"Acme Paper","by":["labels"]},"currency":{"page":1,"box":[0.175,0.1333,0.2125,0.15],"text":"USD","by":["page"]}},"problems":[{"field":"total","message":"net 115.00 + tax 23.00 is 138.00, but total is 999.00."}],"warnings":[],"layout":"38990c27c2","notes":{"schema":"4beebbe6d0012a49"},"model":null,"model_calls":0,"prompt_tokens":0,"output_tokens":0},"layout":["bill","38990c27c2","{\"id\":\"38990c27c2\",\"marks\":{\"net\":4,\"bill no\":4,\"date\":4,\"tax\":4,\"total\":4,\"bill\":4,\"seller\":4,\"reminder\":1},\"documents\":[\"81ff3ae587\",\"1ae5968bde\",\"810981d6a3\",\"c60986589e\"],\"rules\":{\"number\":[{\"locator\":[\"caption\",\"bill no\",0,null,null,0,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"caption\",\"bill no\",0,null,null,0,-1],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"only\",\"a-9999\"],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"seller\",1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"date\",-1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"bill\",2,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}}],\"day\":[{\"locator\":[\"caption\",\"date\",0,null,null,0,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"caption\",\"date\",0,null,null,0,-1],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"only\",\"99 aaaaa 9999\"],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"bill no\",1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"net\",-1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"seller\",2,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"1ae5968bde e2f98409?\":3,\"810981d6a3 e2f98409?\":3,\"c60986589e e2f98409?\":3}}],\"net\":[{\"locator\":[\"caption\",\"net\",0,null,null,0,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"caption\",\"net\",0,null,null,0,-1],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"date\",1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"tax\",-1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"bill no\",2,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}}],\"tax\":[{\"locator\":[\"caption\",\"tax\",0,null,null,0,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"caption\",\"tax\",0,null,null,0,-1],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"net\",1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"total\",-1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"date\",2,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}}],\"total\":[{\"locator\":[\"caption\",\"total\",0,null,null,0,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"caption\",\"total\",0,null,null,0,-1],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"tax\",1,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"net\",2,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}},{\"locator\":[\"near\",\"date\",3,0,1,0],\"votes\":{\"81ff3ae587 e2f98409?\":3,\"c60986589e e2f98409?\":3}}]},\"columns\":{},\"senders\":{\"e2f98409?\":{\"decimal\":\".\"}},\"replays\":0}"]}');
CREATE TABLE files (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    size INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    hash TEXT NOT NULL,
    copy INTEGER NOT NULL
);
INSERT INTO "files" VALUES(1,'/books/inbox/accepted.txt','accepted.txt',103,1700000001000000000,'fe6889728b7269f6f9f5fce93c9e15980d2b9c30d884b434d2de40bc6c50a314',0);
INSERT INTO "files" VALUES(2,'/books/inbox/copy.txt','copy.txt',103,1700000002000000000,'fe6889728b7269f6f9f5fce93c9e15980d2b9c30d884b434d2de40bc6c50a314',1);
INSERT INTO "files" VALUES(3,'/books/inbox/corrected.txt','corrected.txt',103,1700000005000000000,'55f31af115f8f706fab95ccba7aef03abca56f4996511dcea3433373c751b82e',0);
INSERT INTO "files" VALUES(4,'/books/inbox/empty.pdf','empty.pdf',0,1700000007000000000,'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',0);
INSERT INTO "files" VALUES(5,'/books/inbox/manual.txt','manual.txt',68,1700000006000000000,'72469b3542f6f78dc34c9e8c36b00584258189b5fef90b110f87eddd317a2845',0);
INSERT INTO "files" VALUES(6,'/books/inbox/queued.txt','queued.txt',103,1700000004000000000,'990f9dccd215e500e78c961600adb8fc8f22b3f90e379d4f1420573341de51a6',0);
INSERT INTO "files" VALUES(7,'/books/inbox/reminder.txt','reminder.txt',111,1700000003000000000,'416e25643093ed3747a77e00ba621a1ad161554ed3094eeb49f6f3e3cddbb00e',0);
INSERT INTO "files" VALUES(8,'/books/jobs/job0.txt','job0.txt',96,1700000008000000000,'2fe50a812b530b1e44cfc56c9087ffe60d5a753fedaeae75b37830074b9ae3dd',0);
INSERT INTO "files" VALUES(9,'/books/jobs/job1.txt','job1.txt',96,1700000009000000000,'3456483155509f016a3e248a4d3688bca199303f4a04918147d3ebbfb5f23383',0);
INSERT INTO "files" VALUES(10,'/books/jobs/job2.txt','job2.txt',96,1700000010000000000,'8d4f1dbf5a508349c3a3e5f4bf83cbf682b6e773bbfe76776f321878c3b1c2c2',0);
CREATE TABLE layouts (schema TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (schema, id));
INSERT INTO "layouts" VALUES('bill','38990c27c2','{"id":"38990c27c2","marks":{"net":4,"bill no":4,"date":4,"tax":4,"total":4,"bill":4,"seller":4,"reminder":1},"documents":["81ff3ae587","1ae5968bde","810981d6a3","c60986589e"],"rules":{"number":[{"locator":["caption","bill no",0,null,null,0,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["caption","bill no",0,null,null,0,-1],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["only","a-9999"],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["near","seller",1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["near","date",-1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["near","bill",2,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}}],"day":[{"locator":["caption","date",0,null,null,0,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["caption","date",0,null,null,0,-1],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["only","99 aaaaa 9999"],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["near","bill no",1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["near","net",-1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}},{"locator":["near","seller",2,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"1ae5968bde e2f98409?":3,"810981d6a3 e2f98409?":3,"c60986589e e2f98409?":3}}],"net":[{"locator":["caption","net",0,null,null,0,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["caption","net",0,null,null,0,-1],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["near","date",1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["near","tax",-1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["near","bill no",2,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}}],"tax":[{"locator":["caption","tax",0,null,null,0,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["caption","tax",0,null,null,0,-1],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["near","net",1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["near","total",-1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}},{"locator":["near","date",2,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":3}}],"total":[{"locator":["caption","total",0,null,null,0,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":-5}},{"locator":["caption","total",0,null,null,0,-1],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":-5}},{"locator":["near","tax",1,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":-5}},{"locator":["near","net",2,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":-5}},{"locator":["near","date",3,0,1,0],"votes":{"81ff3ae587 e2f98409?":3,"c60986589e e2f98409?":3,"1ae5968bde e2f98409?":-5}}]},"columns":{},"senders":{"e2f98409?":{"decimal":"."}},"replays":0}');
INSERT INTO "layouts" VALUES('note','602cb0821c','{"id":"602cb0821c","marks":{"open on weekdays":3,"paint shop":3,"finish":3,"job sheet":3,"job":3,"customer copy":3,"keep this slip":3},"documents":["6bf017bc8a","be5bd0273b","80add2bee5"],"rules":{"colour":[{"locator":["known","red",5],"votes":{"6bf017bc8a 3352187d?":1,"be5bd0273b 3352187d?":1}}]},"columns":{},"senders":{},"replays":1}');
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "meta" VALUES('columns:bill','{"total_converted":"Decimal","converted_to":"str","rate":"Decimal","rate_date":"date","rate_source":"str","enrichment_problem":"str"}');
INSERT INTO "meta" VALUES('exported:bill','{"files":["bill.parquet","bill.csv"],"ever":["bill.csv","bill.parquet"],"state":"ca72e7b96964dc5a"}');
INSERT INTO "meta" VALUES('exported:note','{"files":["note.parquet","note.csv"],"ever":["note.csv","note.parquet"],"state":"817b51c66da5aff1"}');
INSERT INTO "meta" VALUES('layouts','1');
INSERT INTO "meta" VALUES('model','"script"');
INSERT INTO "meta" VALUES('salt','"8430e980bfe8ff9b660b3485da7c15ad0f1f21546619ee13dc3357a78416fa0c"');
INSERT INTO "meta" VALUES('schemas','["note"]');
INSERT INTO "meta" VALUES('settings','{}');
CREATE TABLE originals (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
INSERT INTO "originals" VALUES('990f9dccd215e500e78c961600adb8fc8f22b3f90e379d4f1420573341de51a6',X'42696C6C0A0A53656C6C65723A2041636D652050617065720A42696C6C206E6F3A20422D303030320A446174653A20313720417072696C20323032340A0A4E65743A203131302E30300A5461783A2032322E30300A546F74616C3A203939392E3030205553440A');
CREATE TABLE records (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    hash TEXT NOT NULL,
    part TEXT NOT NULL,
    pages TEXT NOT NULL,
    path TEXT NOT NULL,
    source TEXT NOT NULL,
    schema TEXT,
    version TEXT,
    context TEXT,
    verdict TEXT NOT NULL,
    status TEXT NOT NULL,
    revision INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    not_duplicate INTEGER NOT NULL,
    digest TEXT,
    key TEXT,
    whole_key TEXT,
    duplicate_of TEXT,
    clash TEXT,
    layout TEXT,
    model TEXT,
    model_calls INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    enriched_by TEXT,
    tried TEXT NOT NULL,
    fixed TEXT NOT NULL,
    problems TEXT NOT NULL,
    warnings TEXT NOT NULL,
    fields TEXT NOT NULL,
    enriched TEXT NOT NULL
);
INSERT INTO "records" VALUES(1,'c7e4c86fa60b7cf8','fe6889728b7269f6f9f5fce93c9e15980d2b9c30d884b434d2de40bc6c50a314','','[1]','/books/inbox/accepted.txt','accepted.txt','bill','4beebbe6d0012a49','6b1f13946f7784a1','accepted','accepted',1,0,0,0,'1d6c87e53a1ff87f208f74bb11782074','9f4c11379b988ad2','2be1615c24d4c648',NULL,NULL,'38990c27c2',NULL,0,0,0,'2ea17a26d694b4dae9d687bd9f774321','[]','{}','[]','[]','{"number":"B-0001","seller":"Acme Paper","day":"2024-04-17","currency":"USD","net":"105.00","tax":"21.00","total":"126.00"}','{"total_converted":"126.00","converted_to":"USD","rate":"1","rate_date":"2024-04-17","rate_source":"same currency","enrichment_problem":null}');
INSERT INTO "records" VALUES(2,'d558f85cd5768679','55f31af115f8f706fab95ccba7aef03abca56f4996511dcea3433373c751b82e','','[1]','/books/inbox/corrected.txt','corrected.txt','bill','4beebbe6d0012a49','6b1f13946f7784a1','accepted','accepted',2,0,0,0,'b8360c7b0aae05fecd06c7c543fefb09','253e9d7bde52965f','bd12a22cec8d5c04',NULL,NULL,'38990c27c2',NULL,0,0,0,'2ea17a26d694b4dae9d687bd9f774321','[]','{"total":"138.00"}','[]','[]','{"number":"B-0003","seller":"Acme Paper","day":"2024-04-17","currency":"USD","net":"115.00","tax":"23.00","total":"138.00"}','{"total_converted":"138.00","converted_to":"USD","rate":"1","rate_date":"2024-04-17","rate_source":"same currency","enrichment_problem":null}');
INSERT INTO "records" VALUES(3,'e9e717ff15ff93f8','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855','','[]','/books/inbox/empty.pdf','empty.pdf',NULL,NULL,NULL,'failed','failed',1,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'[]','{}','[{"field":null,"message":"empty.pdf is empty. Get a new copy of it, or remove it."}]','[]','{}','{}');
INSERT INTO "records" VALUES(4,'e8b9ea4ab59e7eca','72469b3542f6f78dc34c9e8c36b00584258189b5fef90b110f87eddd317a2845','','[1]','/books/inbox/manual.txt','manual.txt',NULL,NULL,'6b1f13946f7784a1','skipped','skipped',1,0,0,0,'a7ccdae752678ec90cc49791cd203ebe',NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'[]','{}','[{"field":null,"message":"It is no bill: it is headed \"Manual\"."}]','[]','{}','{}');
INSERT INTO "records" VALUES(5,'a733fba0af2f464e','990f9dccd215e500e78c961600adb8fc8f22b3f90e379d4f1420573341de51a6','','[1]','/books/inbox/queued.txt','queued.txt','bill','4beebbe6d0012a49','6b1f13946f7784a1','review','review',1,0,0,0,'d9ced29534775e21edbf026c750b943f','1e14f6658d96a9c9','7353c3732fbf630d',NULL,NULL,'38990c27c2',NULL,0,0,0,NULL,'[]','{}','[{"field":"total","message":"net 110.00 + tax 22.00 is 132.00, but total is 999.00."}]','[]','{"number":"B-0002","seller":"Acme Paper","day":"2024-04-17","currency":"USD","net":"110.00","tax":"22.00","total":"999.00"}','{}');
INSERT INTO "records" VALUES(6,'b18faff503f5206f','416e25643093ed3747a77e00ba621a1ad161554ed3094eeb49f6f3e3cddbb00e','','[1]','/books/inbox/reminder.txt','reminder.txt','bill','4beebbe6d0012a49','6b1f13946f7784a1','accepted','duplicate',1,0,0,0,'4fa2e6c323384d741bd833d8ba3267c4','9f4c11379b988ad2','2be1615c24d4c648','c7e4c86fa60b7cf8',NULL,'38990c27c2',NULL,0,0,0,NULL,'[]','{}','[]','[]','{"number":"B-0001","seller":"Acme Paper","day":"2024-04-17","currency":"USD","net":"105.00","tax":"21.00","total":"126.00"}','{}');
INSERT INTO "records" VALUES(7,'dd67c2b506d6ecc9','2fe50a812b530b1e44cfc56c9087ffe60d5a753fedaeae75b37830074b9ae3dd','','[1]','/books/jobs/job0.txt','job0.txt','note','3a6e91199e8f2306','2b27e3f9089d497c','accepted','accepted',2,0,0,0,'e918f8ff01ddd6ce92fdfbfcd574d729',NULL,NULL,NULL,NULL,'602cb0821c','script',1,10,2,NULL,'[]','{}','[]','[]','{"colour":"red"}','{}');
INSERT INTO "records" VALUES(8,'f4447e2add9ba323','3456483155509f016a3e248a4d3688bca199303f4a04918147d3ebbfb5f23383','','[1]','/books/jobs/job1.txt','job1.txt','note','3a6e91199e8f2306','2b27e3f9089d497c','accepted','accepted',1,0,0,0,'c190b6edb8afa0b19b81dabab796fd1a',NULL,NULL,NULL,NULL,'602cb0821c','script',1,10,2,NULL,'[]','{}','[]','[]','{"colour":"red"}','{}');
INSERT INTO "records" VALUES(9,'fe57dd1ba3e37657','8d4f1dbf5a508349c3a3e5f4bf83cbf682b6e773bbfe76776f321878c3b1c2c2','','[1]','/books/jobs/job2.txt','job2.txt','note','3a6e91199e8f2306','2b27e3f9089d497c','accepted','accepted',1,0,0,0,'83a452136c98f3a1739cda39152c3829',NULL,NULL,NULL,NULL,'602cb0821c',NULL,0,0,0,NULL,'[]','{}','[]','[]','{"colour":"red"}','{}');
CREATE TABLE runs (n INTEGER PRIMARY KEY, summary TEXT NOT NULL);
INSERT INTO "runs" VALUES(1,'{"started":"2027-01-02T10:21:16+00:00","seconds":1.407,"counts":{"accepted":1,"retry":0,"review":2,"duplicate":2,"skipped":1,"failed":1},"done":{"accepted":1,"review":2,"failed":1,"skipped":1,"duplicate":2},"no_model":3,"model":null,"model_calls":0,"prompt_tokens":0,"output_tokens":0,"stages":{"scan":0.0,"read":0.3,"split":0.0,"extract":0.087,"store":0.011,"enrich":0.001,"export":0.093},"problems":[["net … + tax … is …, but total is ….",2],["A file is empty. Get a new copy of it, or remove it.",1]],"files":["/books/out/bill.parquet","/books/out/bill.csv"],"stopped":null}');
INSERT INTO "runs" VALUES(2,'{"started":"2027-01-02T10:21:18+00:00","seconds":0.349,"counts":{"accepted":5,"retry":0,"review":1,"duplicate":2,"skipped":1,"failed":1},"done":{"accepted":3},"no_model":1,"model":"script","model_calls":2,"prompt_tokens":20,"output_tokens":4,"stages":{"scan":0.0,"read":0.216,"split":0.0,"extract":0.002,"model":0.002,"store":0.002,"export":0.029},"problems":[["A file is empty. Get a new copy of it, or remove it.",1],["net … + tax … is …, but total is ….",1]],"files":["/books/out/bill.parquet","/books/out/bill.csv","/books/out/note.parquet","/books/out/note.csv"],"stopped":null}');
CREATE TABLE schemas (
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    class TEXT NOT NULL
);
INSERT INTO "schemas" VALUES('bill','4beebbe6d0012a49','
from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import BaseModel

from pipeline import Currency, Identifier, Key, Labels, Printed, Role, Sum, Titles


class Bill(BaseModel):
    number: Annotated[Identifier | None, Labels("bill no")] = None
    seller: Annotated[Printed, Labels("seller")]
    day: Annotated[date, Labels("date"), Role("date")]
    currency: Annotated[Currency | None, Role("currency")] = None
    net: Annotated[Decimal, Labels("net")]
    tax: Annotated[Decimal, Labels("tax")]
    total: Annotated[Decimal, Labels("total"), Role("amount")]

    titles: ClassVar = Titles("bill", never="manual")
    checks: ClassVar = [Sum("net", "tax", equals="total")]
    key: ClassVar = Key("seller", "number", also=("day", "total"))
','/books/schemas/bill.py','Bill');
INSERT INTO "schemas" VALUES('note','3a6e91199e8f2306','
from pydantic import BaseModel


class Note(BaseModel):
    colour: str
','/books/schemas/note.py','Note');
CREATE INDEX files_hash ON files (hash, copy, mtime);
CREATE INDEX records_hash ON records (hash, part);
CREATE INDEX records_status ON records (status, schema, source);
CREATE INDEX records_review ON records (status, schema, layout);
CREATE INDEX records_layout ON records (layout, schema) WHERE layout IS NOT NULL;
CREATE INDEX records_key ON records (key, status) WHERE key IS NOT NULL;
CREATE INDEX records_digest ON records (digest, status) WHERE digest IS NOT NULL;
CREATE INDEX records_duplicate ON records (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX records_stale ON records (stale) WHERE stale;
CREATE VIEW listing AS
SELECT n, id, source, pages, schema, status, duplicate_of, clash, layout, model,
    model_calls, prompt_tokens, output_tokens, problems, warnings, fields, enriched
FROM records
UNION ALL
SELECT r.n, r.id || '-' || f.n, f.source || iif(r.part = '', '', '/' || r.part), r.pages, r.schema,
    iif(r.verdict IN ('failed', 'skipped'), r.verdict, 'duplicate'),
    iif(r.verdict IN ('failed', 'skipped'), NULL, coalesce(r.duplicate_of, r.id)), NULL, r.layout, r.model,
    0, 0, 0, iif(r.verdict IN ('failed', 'skipped'), r.problems, '[]'), r.warnings, r.fields, r.enriched
FROM files f CROSS JOIN records r ON r.hash = f.hash WHERE f.copy;
CREATE INDEX files_copy ON files (copy) WHERE copy;
CREATE INDEX edits_record ON edits (record);
CREATE INDEX changes_schema ON changes (schema, seq);
CREATE TRIGGER row_added AFTER INSERT ON records WHEN new.status = 'accepted'
BEGIN
    REPLACE INTO changes (schema, id) VALUES (new.schema, new.id);
END;
CREATE TRIGGER row_changed AFTER UPDATE ON records
WHEN (old.status, old.schema, old.source, old.model, old.fields, old.enriched)
    IS NOT (new.status, new.schema, new.source, new.model, new.fields, new.enriched)
BEGIN
    REPLACE INTO changes (schema, id) SELECT old.schema, old.id WHERE old.status = 'accepted';
    REPLACE INTO changes (schema, id) SELECT new.schema, new.id WHERE new.status = 'accepted';
END;
CREATE TRIGGER row_removed AFTER DELETE ON records WHEN old.status = 'accepted'
BEGIN
    REPLACE INTO changes (schema, id) VALUES (old.schema, old.id);
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',9);
INSERT INTO "sqlite_sequence" VALUES('files',10);
COMMIT;
PRAGMA user_version = 1;

package io.tailrace.decode;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForeignFormatsTest {
  private static final String ENVELOPE =
      "{'before':null,'after':{'id':1},'op':'c','source':{'connector':'mysql','table':'t'}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Maxwell | {'database':'d','table':'t','type':'insert','ts':1,'xid':2,'data':{'id':1}}
          Maxwell | {'type':'table-drop','database':'d','table':'t','ts':1,'sql':'drop table t'}
          Canal | {'data':[{'id':'1'}],'database':'d','isDdl':false,'table':'t','type':'INSERT'}
          GoldenGate | {'table':'A.T','op_type':'I','op_ts':'x','pos':'1','after':{'ID':1}}
          CloudEvents | {'specversion':'1.0','id':'1','source':'/s','type':'t','data':{'id':1}}
          DynamoDB | {'eventName':'INSERT','dynamodb':{'Keys':{'id':{'N':'1'}}}}
          DynamoDB | {'Records':[{'eventSource':'aws:dynamodb'}]}
          Kinesis | {'Data':'e30=','PartitionKey':'a','SequenceNumber':'1'}
          MongoDB | {'_id':{'_data':'8'},'operationType':'delete','documentKey':{'_id':1}}
          CockroachDB | {'after':null,'key':[1],'updated':'1.0'}
          Aiven | {'value':ENVELOPE}
          Aiven | {'key':'1','value':{'id':1},'offset':3,'timestamp':'2026-01-01T00:00:00Z'}
          Aiven | {'key':{'id':1},'value':null}
          wrapper | {'received':1,'message':ENVELOPE}
          Avro | {'id':1,'note':{'string':'a'}}
          kafka-console-consumer | {'id':1} - ENVELOPE
          kafka-console-consumer | {'id':1},ENVELOPE
          kafka-console-consumer | Offset:4\t7\tENVELOPE
          """)
  void isRefusedByName(String name, String line) {
    Decoded decoded = Decoded.ofFile(line.replace("ENVELOPE", ENVELOPE));

    assertThat(decoded.changes).isEmpty();
    assertThat(decoded.messages()).singleElement().asString().contains(name);
    assertThat(decoded.rejected.get(0).table()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'key':'theme','value':{'dark':true}}",
        "{'key':'theme','value':null,'timestamp':1}",
        "{'offset':3,'value':2.5,'timestamp':1}",
        "{'topic':'t','partition':0,'offset':3,'value':2}",
        "{'id':1,'database':'d','table':'t','type':'insert','ts':1,'data':{'a':1}}",
        "{'id':1,'table':'t','op_type':'I','op_ts':'x'}",
        "{'id':1,'source':'web','type':'click','data':{'x':1}}",
        "{'id':1,'payload':{'op':'c','source':'web'}}",
        "{'id':1,'status':'END','data_collections':2}",
        "{'id':1,'sizes':{'long':3},'tags':{'a':1}}"
      })
  void aRowThatOnlyResemblesOneIsStored(String line) {
    assertThat(Decoded.ofFile(line).lines()).singleElement().asString().startsWith("INSERT");
  }

  @Test
  void dumpsOfKcatAndRpkKeepTheirHeadersAndTombstones() {
    Decoded decoded =
        Decoded.ofFile(
            """
            {'topic':'t','partition':0,'offset':0,'ts':5,'key':'1','payload':'{\\'id\\':1}','headers':['__op','u']}
            {'topic':'t','partition':0,'offset':1,'timestamp':6,'key':'1'}
            """);

    assertThat(decoded.lines()).containsExactly("UPDATE id=1", "TOMBSTONE id=1");
  }
}

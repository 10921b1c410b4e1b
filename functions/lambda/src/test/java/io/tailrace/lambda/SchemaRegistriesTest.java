package io.tailrace.lambda;

import static io.tailrace.testing.AvroBytes.avro;
import static io.tailrace.testing.AvroBytes.confluent;
import static io.tailrace.testing.AvroBytes.recordOf;
import static io.tailrace.testing.Records.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.aws.registry.SchemaRegistries;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.decode.registry.FramedContents;
import io.tailrace.decode.registry.Framing;
import io.tailrace.decode.registry.RegisteredSchema;
import io.tailrace.decode.registry.SchemaId;
import io.tailrace.decode.registry.SchemaId.Kind;
import io.tailrace.decode.registry.SchemaRegistry;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.json.Fields;
import io.tailrace.json.JsonValues;
import io.tailrace.testing.RegistryStub;
import io.tailrace.testing.SelfSigned;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistriesTest {
  private static final String SCHEMA = recordOf("id", "'long'");
  private static final String PLACE =
      json("{'type':'record','name':'Place','fields':[{'name':'size','type':'Size'}]}");
  private static final String SIZE = json("{'type':'enum','name':'Size','symbols':['S','M']}");

  private final RegistryStub stub = new RegistryStub();
  private final SchemaId id = SchemaId.of(Kind.SHORT, stub.register(SCHEMA));

  @AfterEach
  void stop() {
    stub.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/, SHORT, /schemas/ids/7",
    "/apis/ccompat/v7, SHORT, /apis/ccompat/v7/schemas/ids/7",
    "/apis/ccompat/v7, APICURIO_GLOBAL, /apis/registry/v2/ids/globalIds/7",
    "/apis/registry/v2, SHORT, /apis/registry/v2/ids/globalIds/7",
    "/apis/registry/v2?use-id=contentId, LONG, /apis/registry/v2/ids/contentIds/7",
    "/apis/registry/v3, SHORT, /apis/registry/v3/ids/contentIds/7",
    "/apis/registry/v3, LONG, /apis/registry/v3/ids/globalIds/7",
    "/apis/registry/v3?use-id=globalId, SHORT, /apis/registry/v3/ids/globalIds/7",
    "/apis/registry/v3?use-id=globalId, APICURIO_CONTENT, /apis/registry/v3/ids/contentIds/7",
    "/, CONFLUENT_GUID, /schemas/guids/00000000-0000-0000-0000-000000000007"
  })
  void theUrlAndTheFramingChooseTheRoute(String path, Kind kind, String route) {
    assertThat(at(stub.url() + path).find(SchemaId.of(kind, 7))).isEmpty();
    assertThat(stub.requests()).containsExactly(route);
  }

  @Test
  void confluentsReferencesAreFetchedOnce() {
    String row = recordOf("at", "'Place'");
    stub.serve("/schemas/ids/8", confluentAnswer(row, "a/b c"));
    stub.serve("/schemas/ids/9", confluentAnswer(row, "a/b c"));
    stub.serve("/schemas/ids/10", confluentAnswer(row, "gone"));
    stub.serve("/subjects/a%2Fb%20c/versions/1", confluentAnswer(PLACE, "size"));
    stub.serve("/subjects/size/versions/1", confluentAnswer(SIZE, "size"));
    SchemaRegistry registry = at(stub.url());
    assertReadsAPlace(registry, 8);
    assertReadsAPlace(registry, 9);
    assertThat(registry.find(SchemaId.of(Kind.SHORT, 10))).isEmpty();
    assertThat(stub.requests()).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({"v2, globalIds, ''", "v3, contentIds, /content"})
  void apicuriosReferencesAreFollowed(String version, String ids, String content) {
    String api = "/apis/registry/" + version;
    stub.serve(api + "/ids/" + ids + "/8", recordOf("at", "'Place'"));
    stub.serve(
        api + "/ids/" + ids + "/8/references",
        json("[{'groupId':'g','artifactId':'place','version':'1'}]"));
    stub.serve(api + "/groups/g/artifacts/place/versions/1" + content, PLACE);
    stub.serve(
        api + "/groups/g/artifacts/place/versions/1/references",
        json("[{'artifactId':'size','version':'2'}]"));
    stub.serve(api + "/groups/default/artifacts/size/versions/2" + content, SIZE);
    assertReadsAPlace(at(stub.url() + api), 8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'username':'ann','password':'pw'} | Basic YW5uOnB3",
        "ann:pw | Basic YW5uOnB3",
        "{'token':'abc'} | Bearer abc"
      })
  void theLoginComesFromTheSecretAndIsReadAgainWhenRefused(String secret, String header) {
    try (RegistryStub secrets = new RegistryStub()) {
      secrets.serve("/", json("{'SecretString':'old:password'}"));
      stub.requireAuthorization(header);
      SchemaRegistry registry =
          at(
              stub.url(),
              SchemaRegistries.SECRET,
              "login",
              "AWS_ENDPOINT_URL",
              secrets.url(),
              "AWS_REGION",
              "us-east-1");
      assertThatThrownBy(() -> registry.find(id))
          .isInstanceOf(DeliveryFailed.class)
          .hasMessageContaining("refused the login");
      secrets.serve("/", JsonValues.write(new Fields().add("SecretString", json(secret))));
      assertThat(registry.find(id)).isPresent();
    }
  }

  @Test
  void aLoginInTheUrlIsUsedAndNeverShown() {
    stub.requireAuthorization("Basic YW5uOnB3");
    assertThat(at(stub.url().replace("//", "//ann:pw@")).find(id)).isPresent();
    assertThatThrownBy(() -> at(stub.url().replace("//", "//ann:wrong-one@")).find(id))
        .hasMessageContaining(stub.url())
        .hasMessageNotContaining("wrong-one");
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 302, 429, 503})
  void anyAnswerButASchemaOrItsAbsenceFailsTheDelivery(int status) {
    stub.failWith(status);
    assertThatThrownBy(() -> at(stub.url()).find(id)).isInstanceOf(DeliveryFailed.class);
  }

  @Test
  void glueNeedsOnlyARegion() {
    SchemaRegistry registry =
        new SchemaRegistries(
            new Settings(Map.of("AWS_ENDPOINT_URL_GLUE", stub.url(), "AWS_REGION", "us-east-1")));
    assertThat(registry.serves(id)).isFalse();
    assertThat(registry.find(glueId(1))).contains(new RegisteredSchema("AVRO", SCHEMA, List.of()));
    assertThat(registry.find(glueId(2))).isEmpty();
    stub.failWith(403);
    assertThatThrownBy(() -> registry.find(glueId(1)))
        .isInstanceOf(DeliveryFailed.class)
        .hasMessageContaining("glue:GetSchemaVersion");
  }

  @Test
  void tlsIsVerifiedAgainstTheBundleAndTheHostName(@TempDir Path folder) throws Exception {
    KeyStore store = SelfSigned.create("localhost", folder);
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, SelfSigned.PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    String bundle =
        Files.write(folder.resolve("ca.der"), store.getCertificate(SelfSigned.ALIAS).getEncoded())
            .toString();

    try (RegistryStub secure = new RegistryStub(tls)) {
      secure.register(SCHEMA);
      String certified = secure.url().replace("127.0.0.1", "localhost");
      assertThatThrownBy(() -> at(certified).find(id)).isInstanceOf(DeliveryFailed.class);
      assertThatThrownBy(() -> at(secure.url(), "TAILRACE_CA_BUNDLE", bundle).find(id))
          .isInstanceOf(DeliveryFailed.class);
      assertThat(secure.requests()).isEmpty();
      assertThat(at(certified, "TAILRACE_CA_BUNDLE", bundle).find(id)).isPresent();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"file://events/registry", "file:///registry?use-id=globalId"})
  void aFileUrlThatIsNoPathIsAWrongSetting(String url) {
    assertThatThrownBy(() -> at(url).find(id))
        .isInstanceOf(InvalidSetting.class)
        .hasMessageContaining(SchemaRegistries.URL);
  }

  /** The key's first byte, 4, is also how Avro says that two bytes follow. */
  @ParameterizedTest
  @CsvSource({"/, 040102", "/apis/registry/v2, 06040102", "/apis/ccompat/v7, 06040102"})
  void aKeyOfOnlyBytesKeepsItsFirstByte(String path, String body) {
    byte[] key = confluent(stub.register(json("'bytes'")), HexFormat.of().parseHex(body));

    Object read =
        new FramedContents(at(stub.url() + path)).read(Framing.ofPrefix(key), key).payload();

    assertThat(JsonValues.base64(read)).containsExactly(4, 1, 2);
  }

  private static SchemaId glueId(int number) {
    UUID version = RegistryStub.glueVersion(number);
    return new SchemaId(
        Kind.GLUE_VERSION, version.getMostSignificantBits(), version.getLeastSignificantBits());
  }

  private static void assertReadsAPlace(SchemaRegistry registry, int number) {
    byte[] value = confluent(number, avro(1));
    assertThat(
            JsonValues.write(
                new FramedContents(registry).read(Framing.ofPrefix(value), value).payload()))
        .isEqualTo(json("{'at':{'size':'M'}}"));
  }

  private static String confluentAnswer(String schema, String subject) {
    return JsonValues.write(
        new Fields()
            .add("schema", schema)
            .add("references", List.of(new Fields().add("subject", subject).add("version", 1L))));
  }

  private static SchemaRegistry at(String url, String... namesAndValues) {
    Map<String, String> settings = new HashMap<>(Map.of(SchemaRegistries.URL, url));
    for (int i = 0; i < namesAndValues.length; i += 2) {
      settings.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return new SchemaRegistries(new Settings(settings));
  }
}

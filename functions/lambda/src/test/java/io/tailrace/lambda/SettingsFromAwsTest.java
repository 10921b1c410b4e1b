package io.tailrace.lambda;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.containing;
import static com.github.tomakehurst.wiremock.client.WireMock.forbidden;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.notFound;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.put;
import static com.github.tomakehurst.wiremock.client.WireMock.putRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.tomakehurst.wiremock.junit5.WireMockExtension;
import io.tailrace.aws.Connectors;
import io.tailrace.aws.FolderVault;
import io.tailrace.aws.SecrecySettings;
import io.tailrace.aws.SettingFiles;
import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.engine.DeliveryFailed;
import io.tailrace.engine.Secrecy;
import io.tailrace.engine.Vault;
import io.tailrace.model.Json;
import io.tailrace.rules.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SettingsFromAwsTest {
  private static final String RULES = "tables: [{source: a.b, destination: c}]";
  private static final String NO_SUCH_KEY = "<Error><Code>NoSuchKey</Code></Error>";

  @RegisterExtension static final WireMockExtension AWS = Stubs.empty();

  @TempDir Path folder;

  @Test
  void readsRulesFromAFileFromS3AndInline() throws IOException {
    AWS.stubFor(get("/config/my%20rules.yaml").willReturn(ok(RULES)));
    Path file = Files.writeString(folder.resolve("rules.yaml"), RULES);

    for (String source : new String[] {RULES, file.toString(), "s3://config/my rules.yaml"}) {
      assertThat(rules(source).tables()).hasSize(1);
    }
  }

  @Test
  void namesARulesFileThatIsMissing() {
    AWS.stubFor(get("/config/gone.yaml").willReturn(notFound().withBody(NO_SUCH_KEY)));

    for (String source : new String[] {"gone.yaml", "s3://config/gone.yaml"}) {
      assertThatThrownBy(() -> rules(source))
          .isInstanceOf(InvalidSetting.class)
          .hasMessageContaining(source);
    }
  }

  @Test
  void namesTheRulesFileOrVaultThatIsDeniedAndThePermission() {
    AWS.stubFor(any(anyUrl()).willReturn(forbidden()));
    Vault vault = SecrecySettings.read(settings(Map.of("TAILRACE_VAULT", "s3://kept/"))).vault();

    assertThatThrownBy(() -> rules("s3://config/rules.yaml"))
        .isInstanceOf(DeliveryFailed.class)
        .hasMessageContainingAll("s3://config/rules.yaml", "s3:GetObject");
    assertThatThrownBy(() -> vault.put("1f", new byte[1]))
        .isInstanceOf(DeliveryFailed.class)
        .hasMessageContainingAll("s3://kept/", "s3:PutObject");
    assertThatThrownBy(() -> vault.get("1f")).hasMessageContainingAll("s3://kept/", "s3:GetObject");
  }

  @Test
  void takesTheDestinationFromASecret() {
    stubSecret(
        "login",
        """
        {"engine": "mysql", "host": "127.0.0.1", "port": "3307", "dbname": "copy",
         "username": "app", "password": "pw"}""");

    assertThat(
            new Connectors(settings(Map.of("TAILRACE_DESTINATION_SECRET", "login")))
                .destination()
                .url())
        .isEqualTo("jdbc:mysql://127.0.0.1:3307/copy?password=pw&user=app");
  }

  @Test
  void takesTheMaskKeyFromASecretAndKeepsTheVaultInS3() {
    stubSecret("mask", "pepper");
    AWS.stubFor(put("/kept/records/1f").willReturn(ok()));
    AWS.stubFor(get("/kept/records/1f").willReturn(ok("whole")));
    AWS.stubFor(get("/kept/records/2e").willReturn(notFound().withBody(NO_SUCH_KEY)));

    Secrecy secrecy =
        SecrecySettings.read(
            settings(
                Map.of("TAILRACE_MASK_SECRET", "mask", "TAILRACE_VAULT", "s3://kept/records")));

    assertThat(secrecy.hashKey()).asString(UTF_8).isEqualTo("pepper");
    assertThat(secrecy.vault().put("1f", "whole".getBytes(UTF_8)))
        .isEqualTo("s3://kept/records/1f");
    AWS.verify(
        putRequestedFor(urlEqualTo("/kept/records/1f")).withRequestBody(containing("whole")));
    assertThat(secrecy.vault().get("1f")).contains("whole".getBytes(UTF_8));
    assertThat(secrecy.vault().get("2e")).isEmpty();
  }

  @Test
  void aVaultInAFolderIsPrivate() throws IOException {
    Vault vault = new FolderVault(folder.resolve("vault"));

    vault.put("1f", "first".getBytes(UTF_8));
    Path file = Path.of(vault.put("1f", "second".getBytes(UTF_8)));

    assertThat(vault.get("1f")).contains("second".getBytes(UTF_8));
    assertThat(vault.get("2e")).isEmpty();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  private static void stubSecret(String id, String content) {
    AWS.stubFor(
        post("/")
            .withRequestBody(containing(id))
            .willReturn(okJson(Json.MAPPER.writeValueAsString(Map.of("SecretString", content)))));
  }

  private static Rules rules(String source) {
    return new SettingFiles(settings(Map.of("TAILRACE_RULES", source))).rules();
  }

  private static Settings settings(Map<String, String> variables) {
    Map<String, String> all = new HashMap<>(variables);
    all.put("AWS_ENDPOINT_URL", "http://127.0.0.1:" + AWS.getPort());
    return new Settings(all);
  }
}

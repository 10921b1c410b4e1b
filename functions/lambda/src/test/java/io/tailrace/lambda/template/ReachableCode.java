package io.tailrace.lambda.template;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.tailrace.aws.LambdaApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one handler can run, from the bytecode. A call through an interface counts for each class
 * that the handler can instantiate.
 */
final class ReachableCode {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.tailrace");

  private static final Pattern CLIENT =
      Pattern.compile("software\\.amazon\\.awssdk\\.services\\.(\\w+)\\.\\w+Client");
  private static final Pattern CONSTANT = Pattern.compile("\\x01\\x00([\\x01-\\x7f])(?=(\\w+))");
  private static final Set<String> NOT_CALLS = Set.of("builder", "close");
  private static final Map<String, String> IAM_SERVICES =
      Map.of("databasemigration", "dms", "redshiftdata", "redshift-data");
  private static final Map<String, String> IAM_ACTIONS =
      Map.of(
          "s3:GetBucketNotificationConfiguration", "s3:GetBucketNotification",
          "s3:HeadObject", "s3:GetObject",
          "s3:ListObjectsV2", "s3:ListBucket",
          "sqs:SendMessageBatch", "sqs:SendMessage");

  private final Set<JavaCodeUnit> reached = new HashSet<>();
  private final Set<JavaClass> used = new HashSet<>();
  private final Set<JavaClass> instantiated = new HashSet<>();
  private final Set<CodeUnitAccessTarget> calls = new HashSet<>();
  private final Set<String> words = new TreeSet<>();

  ReachableCode(Class<?> handler) {
    reach(PRODUCT.get(handler).getConstructor());
    int before;
    do {
      before = reached.size();
      for (JavaClass type : List.copyOf(instantiated)) {
        type.getMethods().stream()
            .filter(method -> !reached.contains(method) && isDispatchedTo(method))
            .forEach(this::reach);
      }
    } while (reached.size() > before);
  }

  /** The IAM action of each call on an AWS client. */
  Set<String> awsActions() {
    Set<String> actions = new TreeSet<>();
    for (CodeUnitAccessTarget call : calls) {
      if (call.getOwner().isEquivalentTo(LambdaApi.class)
          && call.getName().equals("getEventSourceMapping")) {
        actions.add("lambda:GetEventSourceMapping");
      }
      if (call.getOwner().getSimpleName().equals("GlueApi")
          && call.getName().equals("getSchemaVersion")) {
        actions.add("glue:GetSchemaVersion");
      }
      Matcher client = CLIENT.matcher(call.getOwner().getName());
      if (client.matches() && !NOT_CALLS.contains(call.getName())) {
        String operation = call.getName().replaceFirst("(Paginator|AsBytes)$", "");
        String action =
            IAM_SERVICES.getOrDefault(client.group(1), client.group(1))
                + ":"
                + Character.toUpperCase(operation.charAt(0))
                + operation.substring(1);
        actions.add(IAM_ACTIONS.getOrDefault(action, action));
      }
    }
    return actions;
  }

  /** The one-word constants of the classes reached: settings and metric names are among them. */
  Set<String> words() {
    return words;
  }

  private void reach(JavaCodeUnit unit) {
    if (!PRODUCT.contain(unit.getOwner().getName()) || !reached.add(unit)) {
      return;
    }
    use(unit.getOwner());
    if (unit.isConstructor()) {
      instantiated.add(unit.getOwner());
    }
    for (JavaAccess<?> access : unit.getAccessesFromSelf()) {
      use(access.getTargetOwner());
      if (access.getTarget() instanceof CodeUnitAccessTarget target) {
        calls.add(target);
        target.resolveMember().ifPresent(this::reach);
      }
    }
  }

  private void use(JavaClass type) {
    if (PRODUCT.contain(type.getName()) && used.add(type)) {
      // A text constant is stored as the byte 1, its length in two bytes, and its characters.
      CONSTANT
          .matcher(classFile(type))
          .results()
          .filter(constant -> constant.group(1).charAt(0) == constant.group(2).length())
          .forEach(constant -> words.add(constant.group(2)));
      type.getStaticInitializer().ifPresent(this::reach);
    }
  }

  /** Whether the method overrides one that is reached, or one that a library may call. */
  private boolean isDispatchedTo(JavaMethod method) {
    return method.getOwner().getAllClassesSelfIsAssignableTo().stream()
        .flatMap(parent -> parent.getMethods().stream())
        .filter(inherited -> inherited.getName().equals(method.getName()))
        .anyMatch(
            inherited ->
                reached.contains(inherited) || !PRODUCT.contain(inherited.getOwner().getName()));
  }

  private static String classFile(JavaClass type) {
    String path = type.getName().replace('.', '/') + ".class";
    try (InputStream content = ReachableCode.class.getClassLoader().getResourceAsStream(path)) {
      return new String(content.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

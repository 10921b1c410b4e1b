package io.tailrace.reports.redshift;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import io.tailrace.reports.spectrum.ScanView;
import io.tailrace.reports.spectrum.Tariff;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cost report's settings. A command-line option takes the place of its variable. */
public final class SpectrumSettings {
  /** Each setting, under both of its names. */
  public enum Name {
    CLUSTER("TAILRACE_REDSHIFT_CLUSTER", "--cluster"),
    WORKGROUP("TAILRACE_REDSHIFT_WORKGROUP", "--workgroup"),
    DATABASE("TAILRACE_REDSHIFT_DATABASE", "--database"),
    SECRET("TAILRACE_REDSHIFT_SECRET", "--secret"),
    USER("TAILRACE_REDSHIFT_USER", "--db-user"),
    VIEW("TAILRACE_SPECTRUM_VIEW", "--view"),
    PRICE("TAILRACE_SPECTRUM_PRICE", "--price"),
    BUDGET("TAILRACE_SPECTRUM_BUDGET", "--budget"),
    STORE("TAILRACE_SPECTRUM_STORE", "--store");

    private final String variable;
    private final String option;

    Name(String variable, String option) {
      this.variable = variable;
      this.option = option;
    }

    @Override
    public String toString() {
      return variable + " (" + option + ")";
    }
  }

  /** Where statements run and who runs them. With no secret or user, that is the IAM identity. */
  record Login(
      @Nullable String cluster,
      @Nullable String workgroup,
      String database,
      @Nullable String secret,
      @Nullable String user) {}

  private final Settings settings;
  private final Map<Name, String> options;

  public SpectrumSettings(Settings settings, Map<Name, String> options) {
    this.settings = settings;
    this.options = options;
  }

  public boolean namesWarehouse() {
    return has(Name.CLUSTER) || has(Name.WORKGROUP);
  }

  public Tariff tariff() {
    return dollars(Name.PRICE).map(Tariff::new).orElse(Tariff.STANDARD);
  }

  public @Nullable BigDecimal budget() {
    // A template's number parameter cannot be blank, so zero stands for no budget.
    return dollars(Name.BUDGET).filter(budget -> budget.signum() > 0).orElse(null);
  }

  public Optional<String> store() {
    return value(Name.STORE);
  }

  Login login() {
    if (has(Name.CLUSTER) == has(Name.WORKGROUP)) {
      throw new InvalidSetting(
          "Set exactly one of %s and %s.".formatted(Name.CLUSTER, Name.WORKGROUP));
    }
    if (has(Name.USER) && (has(Name.SECRET) || has(Name.WORKGROUP))) {
      throw new InvalidSetting(
          "%s works only for a cluster, and in place of a secret. Unset it.".formatted(Name.USER));
    }
    return new Login(
        value(Name.CLUSTER).orElse(null),
        value(Name.WORKGROUP).orElse(null),
        value(Name.DATABASE).orElse("dev"),
        value(Name.SECRET).orElse(null),
        value(Name.USER).orElse(null));
  }

  ScanView view() {
    String name = value(Name.VIEW).orElse(has(Name.WORKGROUP) ? "sys" : "svcs");
    if (!name.matches(has(Name.WORKGROUP) ? "(?i)sys" : "(?i)svcs|svl|sys")) {
      throw new InvalidSetting(
          "%s must be svcs, svl or sys. Serverless has only sys.".formatted(Name.VIEW));
    }
    return ScanView.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private Optional<BigDecimal> dollars(Name name) {
    Optional<String> text = value(name);
    if (text.isPresent() && !text.get().matches("\\d{1,12}(\\.\\d{1,12})?|\\.\\d{1,12}")) {
      throw new InvalidSetting("%s must be US dollars, such as 5 or 6.25.".formatted(name));
    }
    return text.map(BigDecimal::new);
  }

  private boolean has(Name name) {
    return value(name).isPresent();
  }

  private Optional<String> value(Name name) {
    return Optional.ofNullable(options.get(name))
        .or(() -> settings.optional(name.variable))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }
}

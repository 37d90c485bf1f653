package io.stormvane.internal.metrics;

import org.apache.storm.validation.ConfigValidationAnnotations.IsString;
import org.apache.storm.validation.ConfigValidationAnnotations.Password;
import org.apache.storm.validation.Validated;

/** Storm finds this class as a service, and then masks the topology's secret where a worker logs its conf. */
public final class SecretKey implements Validated {
    /** Storm takes each public field for a setting. */
    @IsString
    @Password
    public static final String NAME = "stormvane.reports.secret";

    private SecretKey() {
    }
}

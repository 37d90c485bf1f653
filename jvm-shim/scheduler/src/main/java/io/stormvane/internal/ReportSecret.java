package io.stormvane.internal;

import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.apache.storm.validation.ConfigValidationAnnotations.IsString;
import org.apache.storm.validation.ConfigValidationAnnotations.Password;
import org.apache.storm.validation.Validated;

/** Gives a topology what its workers need to report. Storm finds this class as a service, and masks the secret in its logs. */
public final class ReportSecret implements Validated {
    /** Storm takes each public field for a setting. */
    @IsString
    @Password
    public static final String KEY = "stormvane.reports.secret";

    private ReportSecret() {
    }

    /** Replaces any that was submitted, so that no two topologies share one. */
    static void issue(Map<String, Object> conf, String address) {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        conf.put(KEY, Base64.getEncoder().encodeToString(secret));
        conf.put(ShimSettings.REPORTS_ADDRESS, address);
    }

    /** Null if it has none. */
    static String of(Map<String, Object> conf) {
        return Objects.toString(conf.get(KEY), null);
    }
}

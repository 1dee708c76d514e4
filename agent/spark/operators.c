#include "agent/spark/operators.h"

#include <string.h>

#include "agent/base/fields.h"

/* From CodegenSupport.variablePrefix. Spark 3.1 and 3.2 call HashAggregate `agg`. */
static const struct {
    const char *name, *prefixes[2];
} OPERATORS[] = {
    {"BroadcastHashJoin", {"bhj"}},
    {"BroadcastNestedLoopJoin", {"bnlj"}},
    {"DeserializeToObject", {"deserializetoobject"}},
    {"Expand", {"expand"}},
    {"Filter", {"filter"}},
    {"Generate", {"generate"}},
    {"HashAggregate", {"hashAgg", "agg"}},
    {"Limit", {"locallimit", "globallimit"}},
    {"MapElements", {"mapelements"}},
    {"Project", {"project"}},
    {"Range", {"range"}},
    {"Sample", {"sample"}},
    {"Scan", {"scan", "columnartorow"}},
    {"SerializeFromObject", {"serializefromobject"}},
    {"ShuffledHashJoin", {"shj"}},
    {"Sort", {"sort"}},
    {"SortAggregate", {"sortAgg"}},
    {"SortMergeJoin", {"smj"}},
};

static uint32_t operator_of(const char *prefix, size_t length)
{
    for (size_t i = 0; i < COUNT(OPERATORS); i++)
        for (size_t j = 0; j < 2 && OPERATORS[i].prefixes[j]; j++)
            if (strlen(OPERATORS[i].prefixes[j]) == length &&
                memcmp(OPERATORS[i].prefixes[j], prefix, length) == 0)
                return UINT32_C(1) << i;
    return 0;
}

uint32_t operators_in(const char *code)
{
    uint32_t operators = 0;
    for (const char *end = strchr(code, '_'); end; end = strchr(end + 1, '_')) {
        const char *start = end;
        while (start > code && (start[-1] | ' ') >= 'a' && (start[-1] | ' ') <= 'z')
            start--;
        /* Every variable is declared, and so follows a space at least once. */
        if (start > code && start[-1] == ' ')
            operators |= operator_of(start, (size_t)(end - start));
    }
    return operators;
}

size_t operators_names(uint32_t operators, char *names[OPERATORS_MAX])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT(OPERATORS); i++)
        if (operators >> i & 1)
            names[count++] = (char *)OPERATORS[i].name;
    return count;
}

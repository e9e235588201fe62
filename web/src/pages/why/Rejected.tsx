import { RotateCw } from "lucide-preact";
import { may } from "../../access/rights";
import { change } from "../../api/client";
import type { Rejection, Replay } from "../../api/types";
import { t } from "../../i18n/translate";
import { usePaged, useSite } from "../../site/hooks";
import { Card, joined, Row } from "../../ui/layout";
import { List } from "../../ui/states";
import { attempt, toast } from "../../ui/toasts";
import { causeOf } from "./causes";

export function Rejected() {
  const site = useSite();
  const rejected = usePaged<Rejection>("rejected", {}, 5000);
  const replay = (id?: number) =>
    attempt(
      change<Replay>("POST", site.url("rejected/replay", { id })).then(({ accepted, duplicates, rejected }) =>
        toast({
          text: t("{accepted} counted, {duplicates} already known, {rejected} rejected.", {
            accepted,
            duplicates,
            rejected,
          }),
        }),
      ),
    );
  return (
    <Card
      title={t("Rejected events")}
      text={t("These were not counted. They are kept for a week.")}
      actions={
        may("admin") &&
        rejected.data?.some((each) => each.replayable) && (
          <button class="button" onClick={() => replay()}>
            <RotateCw />
            {t("Try all again")}
          </button>
        )
      }
    >
      <List of={rejected} empty={t("Nothing has been rejected.")}>
        {(each) => (
          <Row
            key={each.id}
            title={causeOf(each.code)}
            detail={
              <>
                {joined(site.when(each.received_at, true), each.source, each.message)}
                <pre>{each.payload}</pre>
              </>
            }
          >
            {each.replayable && may("admin") && (
              <button
                class="icon-button"
                title={t("Try again")}
                aria-label={t("Try again")}
                onClick={() => replay(each.id)}
              >
                <RotateCw />
              </button>
            )}
          </Row>
        )}
      </List>
    </Card>
  );
}

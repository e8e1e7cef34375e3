from typing import Any

from django.http import HttpRequest

from agnus.admin.read_only import ReadOnlyAdmin


class LearningRecordAdmin(ReadOnlyAdmin):
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with its repository: alone, it would leave its effect standing."""
        own_pages = f"{self.opts.app_label}_{self.opts.model_name}_"
        page = request.resolver_match.url_name if request.resolver_match else None
        alone = (page or "").startswith(own_pages)
        return not alone and super().has_delete_permission(request, obj)
